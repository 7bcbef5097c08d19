"""Games against bots: undo, saving and resuming, and handing over the seat."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from harness.console.staged import running, staged
from p2pspite.bots.registry import load_bots
from p2pspite.cli import main
from p2pspite.common.errors import SpiteError
from p2pspite.rules import load_rules
from p2pspite.session.local import LocalSession, new_game
from p2pspite.storage.local_record import read_local_record
from p2pspite.storage.saved_game import saved_game, saved_games

SAMPLES = Path(__file__).parents[1] / "samples" / "console"
RUN = "p1 hand: 5 6 8 12 12; p1 stack: 7 13 13; b1: 4; p2 up: 12; p2 hand: 11 11 11 11"


def session(rules="boxed", bots=("greedy",), pace=0):
    return LocalSession(new_game(load_rules(rules), "Ann", bots, seed=3), load_bots(), pace)


async def test_undo_goes_back_as_far_as_the_last_revealed_card():
    async with staged(RUN) as stage:
        dealt = stage.session.state.view.to_dict()
        for line in ("5", "6", "undo", "undo"):
            stage.type(line)
        assert stage.session.state.view.to_dict() == dealt
        for line in ("5", "6", "up", "8", "undo", "undo"):
            stage.type(line)
        assert stage.moves == ["play 5 b1", "play 6 b1", "play up b1"]
        assert "as far as the last revealed card" in stage.prose


async def test_a_store_can_be_undone_until_a_bot_shows_a_card():
    async with staged(RUN) as stage:
        stage.type("store 12 s1")
        stage.type("undo")
        assert stage.moves == []
        stage.type("store 12 s2")
        stage.type("pace 0")
        await stage.wait_for("You draw")
        assert not stage.session.state.can_undo


@pytest.mark.parametrize(("rules", "seats"), [("boxed", 5), ("classic", 2), ("twelves", 3)])
async def test_a_bot_can_finish_the_game_and_the_record_is_kept(rules, seats):
    async with running(session(rules, ["greedy"] * (seats - 1))) as stage:
        stage.screen.refresh = lambda: (
            (e := stage.session.state.ending) and e.record and stage.changed.set()
        )
        stage.type("autoplay easy")
        assert "greedy is playing for you" in stage.prose
        await stage.wait_for("Press ! for the review")
        ending = stage.session.state.ending
    assert read_local_record(ending.record).game().result == (ending.winner, ending.reason)
    assert saved_game() is None


async def test_the_seat_can_be_taken_back():
    async with staged(RUN) as stage:
        stage.type("autoplay")
        stage.type("5")
        assert "Take your seat back first" in stage.prose
        stage.type("back")
        stage.type("5")
        assert stage.moves == ["play 5 b1"]


async def test_leaving_gives_the_game_up():
    async with running(session()) as stage:
        stage.type("leave")
        stage.press("y")
    assert saved_game() is None


async def test_a_data_folder_that_cannot_be_written_does_not_stop_the_game(home):
    (home / "records").write_text("in the way")
    async with running(session()) as stage:
        await stage.wait_for("This game is not being saved")
        await stage.wait_for("nothing fits")


async def test_the_sample_of_a_saved_game_resumes(home):
    shutil.copytree(SAMPLES / "saved-game-v1", home, dirs_exist_ok=True)
    async with running(LocalSession(saved_game(), load_bots(), pace=30)) as stage:
        assert "p1 Ann" in stage.text
        assert "2 wins" in stage.text
        assert stage.moves == ["play 1 b1", "store 10 s3"]


async def test_a_plugin_comes_back_with_the_game_that_it_was_in(home):
    registry = load_bots([Path(__file__).parents[2] / "plugins" / "first.py"])
    game = new_game(load_rules(), "Ann", ["first"], seed=1)
    async with running(LocalSession(game, registry, pace=30)):
        pass
    folder = registry.get("first").plugin.root
    stored = ["first", False, str(folder / "first.py"), "first.py", str(folder)]
    assert json.loads((home / f"unfinished/{game.id}.json").read_text())["plugins"] == [stored]
    async with running(LocalSession(saved_game(), load_bots(), pace=30)) as stage:
        assert "p2 first" in stage.text


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"version": 3}, "Upgrade p2pspite"),
        ({"bots": []}, "does not fit its record"),
        ({"wins": [1]}, "does not fit its record"),
        ({"wins": ["a", None]}, "damaged"),
        ({"record": "../game.spite"}, "damaged"),
        ({"plugins": [["first", 7]]}, "damaged"),
    ],
)
def test_a_bad_saved_game_says_what_to_do(home, change, advice):
    shutil.copytree(SAMPLES / "saved-game-v1", home, dirs_exist_ok=True)
    note = home / "local-game.json"
    note.write_text(json.dumps(json.loads(note.read_text()) | change))
    with pytest.raises(SpiteError, match=f"{advice}.*play --new"):
        saved_game()


async def test_a_match_against_bots_is_scored_in_points_and_ends(tmp_path):
    rules = tmp_path / "match.toml"
    rules.write_text("stack_size = 2\nmatch_to = 20\npoints = { win = 25, per_card = 5 }")
    async with running(session(rules)) as stage:
        stage.type("autoplay easy")
        await stage.wait_for("wins the match!")
        view = stage.session.state.view
        points = 25 + 5 * sum(len(player.stack) for player in view.players)
        assert [row.points for row in stage.session.state.table.score] == [points, 0]
        assert "Type `new match` to start another" in stage.prose
        stage.type("rematch")
        assert "the next game starts a new match" in stage.prose
        stage.type("new match")
        assert not stage.session.state.ending and not stage.session.state.table.score[0].points


async def test_an_enter_after_an_answer_picks_nothing_up():
    async with staged(RUN) as stage:
        stage.type("quit")
        stage.press("n", "enter")
        assert not stage.controller.offer
        stage.press("enter")
        assert stage.controller.offer


async def test_several_games_can_be_unfinished_at_once(home, capsys):
    shutil.copytree(SAMPLES / "saved-game-v1", home, dirs_exist_ok=True)
    for seconds, bot in enumerate(("random", "casual"), 2_000_000_000):
        game = new_game(load_rules(), "Ann", [bot], seed=1)
        game = replace(game, file_name=f"2035-01-01-00000{seconds % 10}-bots.spite")
        async with running(LocalSession(game, load_bots(), pace=30)):
            pass
        os.utime(home / "unfinished" / f"{game.id}.json", (seconds, seconds))
    os.utime(home / "local-game.json", (2_000_000_009, 2_000_000_009))  # played last
    assert main(["resume", "--list", "--json"]) == 0
    ids = {row["players"][1]: row["id"] for row in json.loads(capsys.readouterr().out)}
    assert ids["casual"] == "bots" and len(set(ids.values())) == 3
    assert all(saved_game(id_).record.names[1] == bot for bot, id_ in ids.items())
    assert main(["resume", "--forget", ids["random"]]) == 0
    assert [each.record.names[1] for each in saved_games()] == ["greedy", "casual"]


def test_a_damaged_game_is_named_holds_no_other_up_and_can_be_forgotten(capsys):
    good, bad = (new_game(load_rules(), "Ann", [bot], seed=1) for bot in ("random", "casual"))
    for game in (good, bad):
        game.write(finished=False)
    bad.path.write_bytes(b"torn")
    assert main(["resume", "--list"]) == 0 and bad.id in capsys.readouterr().err
    assert saved_game("bots").id == good.id
    assert main(["resume", "--forget", bad.id]) == 0
    assert saved_game().id == good.id


async def test_one_game_in_two_programs_becomes_two():
    new_game(load_rules(), "Ann", ["random"], seed=1).write(finished=False)
    sessions = [LocalSession(saved_game(), load_bots(), pace=30) for _ in "ab"]
    os.utime(saved_game().path, (1, 1))  # as if a third had moved since both began
    for each in sessions:
        async with running(each):
            pass
    assert len({game.path for game in saved_games()}) == 3


async def test_the_sample_of_a_match_opens_and_two_programs_can_each_play_it_on(home):
    shutil.copytree(SAMPLES / "saved-match-v2", home, dirs_exist_ok=True)
    game = saved_game("bots-5a3e1c")
    assert sum(game.wins) == 1 and game.record.game().result
    async with running(LocalSession(game, load_bots(), pace=30)) as first:
        first.type("rematch")
    async with running(LocalSession(game, load_bots(), pace=30)) as second:
        second.type("rematch")
    assert [sum(each.wins) for each in saved_games()] == [1, 1]


def test_a_review_shows_no_bots_hand_while_its_game_can_go_on(capsys):
    (game := new_game(load_rules(), "Ann", ["random"], seed=1)).write(finished=False)
    assert main(["review", str(game.path), "--seat", "2"]) == 2
    assert "would show a bot's hand" in capsys.readouterr().err
    game.forget()
    assert main(["review", str(game.path), "--seat", "2"]) == 0


async def test_a_match_keeps_its_score_between_games_until_it_is_left(tmp_path):
    (rules := tmp_path / "match.toml").write_text("stack_size = 2\nmatch_to = 5")
    async with running(session(rules)) as stage:
        stage.type("autoplay easy")
        await stage.wait_for("Score:")
        score = stage.session.state.table.score
    async with running(LocalSession(saved_game(), load_bots(), pace=30)) as stage:
        assert stage.session.state.ending and stage.session.state.table.score == score
        assert stage.controller.table.offered("quit")  # the page's way home that keeps it
        stage.type("rematch")
    (game,) = saved_games()
    assert sum(game.wins) == 1 and not game.record.game().result
    async with running(LocalSession(game, load_bots(), pace=30)) as stage:
        stage.type("leave")
        stage.press("y")
    assert not saved_games()
