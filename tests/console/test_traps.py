"""What a newcomer would stumble on: chat, hints, tips, covered cards, the end and house rules."""

import asyncio

from harness.console.staged import Stage, load_bots, running, staged
from harness.lan.room import playing
from p2pspite.cli import main
from p2pspite.present.assistant import FORCED_SECONDS
from p2pspite.rules import load_rules
from p2pspite.rules.rulefile import extend
from p2pspite.session.local import LocalSession, new_game
from p2pspite.session.news import Chat, Notice
from p2pspite.session.table import Own, Setup
from p2pspite.storage.named_rules import find_rules

TABLE = "p1 hand: 3 5 7 9 11; p1 up: 13; p2 up: 13"


def told(stage):
    return " ".join(line.text for line in stage.table.log.lines)


async def test_where_people_chat_no_word_makes_a_move():
    async with staged(TABLE) as stage:
        derive = stage.session._derive
        stage.show(own=Own(Setup.LAN))
        said, do = [], stage.session.do
        stage.session.do = lambda command: said.append(command.text)
        stage.type("g2g")
        assert "To chat, start with '" in stage.prose
        for line in ("'g2g", "'up", "'c", "' 5 s1"):
            stage.type(line)
        assert (stage.moves, said) == ([], ["g2g", "up", "c", "5 s1"])
        stage.press("g", "2")
        assert "Enter takes it: store s2" in stage.prose and not stage.moves
        stage.session._derive, stage.session.do = derive, do
        stage.press("enter")
        assert stage.moves == ["store 11 s2"]


async def test_moves_do_not_push_chat_out_of_sight():
    async with staged(TABLE) as stage:
        stage.show(Chat("Bo", "pizza is here"), *(Notice(f"line {n}") for n in range(50)))
        assert "<Bo> pizza is here" in stage.text and "line 49" in stage.text


async def test_enter_takes_the_hint():
    async with staged("p1 hand: 5 13 13; p1 up: 6; p2 up: 13; b1: 4") as stage:
        stage.press("!")
        await stage.wait_for("Hint: play the 5")
        stage.press("enter")
        assert stage.moves == ["play 5 b1"]


async def test_covered_cards_are_tied_to_their_pile():
    async with staged(f"{TABLE}; p1 s1: 12 10 9; p1 s2: 4 6") as stage:
        assert "└10,12" in stage.text and "└4" in stage.text


async def test_a_first_game_explains_what_the_tutorial_leaves_out(home):
    table = "p1 hand: 2 stop; p1 up: 13; p2 up: 13; p2 hand: 12 12"
    async with staged(table, tips=True) as stage:
        for subject in ("Empty your stack", "red card", "but 1, 2, 7 or 13"):
            assert subject in stage.prose
            stage.press("escape")
        assert "Tip" not in stage.prose
    (home / "records").mkdir()
    for name in "ab":
        (home / "records" / name).touch()
    async with staged(table, tips=True) as stage:
        assert "Tip" not in stage.prose


async def test_a_win_is_summed_up():
    async with staged("p1 stack: 5; p2 stack: 9; b1: 4; p1 hand: 8") as stage:
        stage.type("up")
        assert "YOU WIN!" in stage.text
        assert "1 turn, and very close. Stack cards left: 1 for greedy." in stage.prose


async def test_one_can_play_on_from_a_review_without_leaving_the_table():
    game = new_game(extend({"stack_size": 2}), "Ann", ["greedy"], seed=1)
    async with running(LocalSession(game, load_bots(), 0)) as stage:
        stage.type("autoplay random")
        await stage.wait_for("Press ! for the review")
        stage.press("!")
        await stage.wait_for("chance of winning")
        stage.press("home")
        while "Ann's chance:" not in stage.prose:
            stage.press("right")
        stage.press("p")
        await stage.wait_for("Practice from here")
        stage.type("leave")
        await stage.wait_for("Ann's chance:")


async def test_a_forced_move_that_falls_due_after_leaving_says_nothing():
    async with staged("p1 hand: 1 9", auto_forced=True) as stage:
        stage.session.close()
        await asyncio.sleep(2 * FORCED_SECONDS)
        assert not stage.moves and not stage.screen.reply


@playing
async def test_a_quote_starts_a_line_of_chat_in_a_hosts_lobby(room):
    host = room.host()
    await host.until(lambda: host.state.is_host)
    stage = Stage(host.session)
    stage.press(*"'hi", "enter")
    assert host.chat == [("ann", "hi")]


@playing
async def test_a_host_sets_house_rules_and_saves_them_with_no_editor(room, capsys):
    host = room.host(rules=load_rules())
    await host.until(lambda: host.state.is_host)
    stage = Stage(host.session)
    for label in ("House rules", "Stack: 8", "5", "Draw:", "as a turn ends"):
        stage.click(f": {label}", last=True)
    await host.until(lambda: host.state.table.rules.refill == "end")
    stage.type("save ../x")
    assert "Give a name of up to 20" in stage.prose
    stage.type("save Sunday Café")
    await stage.wait_for("Sunday Café rules")
    rules = find_rules("sunday café")
    assert (rules.name, rules.stack_for(2), rules.refill) == ("Sunday Café", 5, "end")
    assert main(["rules"]) == 0 and "sunday café" in capsys.readouterr().out
