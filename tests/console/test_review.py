"""The review's screens, in a real terminal."""

from harness.console.terminal import Terminal
from p2pspite import position


def test_a_game_ends_one_key_from_its_review_and_a_mistake_can_be_played_again(home, short_rules):
    with Terminal(
        home, "play", "--bot", "easy", "--rules", short_rules, "--seed", 1, "--pace", 0
    ) as game:
        game.match("nothing fits|a marked card")  # the game stands still, so the rest is seeded
        game.type("autoplay random")
        game.wait_for("! review")
        game.press("!")
        game.wait_for("chance of winning")
        assert "began with a chance" in game.text and "Better:" in game.text
        game.press("m")
        game.wait_for("m next mistake")
        assert "Better:" in game.text
        game.press("q")
        game.wait_for("! review")
    with Terminal(home, "review") as review:
        review.wait_for("won:")
        review.press("1")
        review.wait_for("chance of winning")
        review.press("m", "c")
        review.wait_for("Copied")
        assert position((home / "position.txt").read_text()).view().legal
        review.press("p")
        review.wait_for("Practice from here")
    assert len(list((home / "records").iterdir())) == 1


def test_a_review_can_be_followed_line_by_line(home, short_rules):
    with Terminal(
        home, "arena", "greedy", "random", "--rules", short_rules, "--seed", 1, "--save", 0
    ) as run:
        assert run.exit_status() == 0
    (path,) = (home / "records").iterdir()
    with Terminal(home, "review", path, "--seat", 2, "--plain") as review:
        review.wait_for_line("random's chance of winning")
        review.type("mistake")
        review.wait_for_line("random's chance: ")
        review.type("play")
        review.wait_for_line("Practice from here")


def test_a_replay_says_who_are_partners(home, short_rules):
    flags = ("--rules", short_rules, "--partners", "--pace", 0, *("--bot", "easy") * 3)
    with Terminal(home, "play", *flags) as game:
        game.wait_for("+p3")
        game.type("autoplay greedy")
        game.wait_for("! review")
    with Terminal(home, "replay", *(home / "records").iterdir()) as replay:
        replay.wait_for("Move 0 of")
        assert "+p3" in replay.text
