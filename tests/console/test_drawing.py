"""What the table shows, and that it always fits."""

import random
import re
from dataclasses import replace

import pytest

from harness.console.staged import Stage, staged
from p2pspite.bots.registry import load_bots
from p2pspite.console.drawing.canvas import Canvas, cells, wrap
from p2pspite.console.drawing.theme import Glyphs
from p2pspite.console.screens.screen import MIN_DRAWN_WIDTH
from p2pspite.rules import Game
from p2pspite.rules.events import narrate
from p2pspite.rules.rulefile import extend
from p2pspite.session.local import LocalSession, new_game
from p2pspite.session.news import Notice
from p2pspite.session.standings import RoundTable, TournamentState
from p2pspite.session.states import Playing, Standings
from p2pspite.session.table import Holdup, Presence, ScoreRow, SeatState

LARGEST = {"extends": "twelves", "hand_size": 10, "store_piles": 6, "build_piles": 12}
TABLES = [({}, 2), ({}, 3), ({}, 5), ({"extends": "classic"}, 4), ({"extends": "twelves"}, 6)]
TABLES += [(LARGEST | {"stack_size": 5}, 6), (LARGEST, 2)]


@pytest.mark.parametrize(("changes", "seats"), TABLES)
async def test_every_seat_and_pile_is_on_screen_at_every_size(changes, seats):
    rules, rng = extend(changes), random.Random(seats)
    session = LocalSession(new_game(rules, "Ann", ["greedy"] * (seats - 1), 0), load_bots(), 9)
    stage = Stage(session, auto_forced=False)
    seating = tuple(SeatState("名" * 20, you=not seat, points=seat) for seat in range(seats))
    game = Game(rules, seats, seed=1)
    for step in range(150):
        game.notes = []
        game.apply(rng.choice(game.legal_moves()))
        view = game.view(0)
        table = session.state.table._replace(seats=seating)
        stage.show(
            *narrate(game.notes, 0), state=Playing(own=session.state.own, table=table, view=view)
        )
        if game.result:
            break
        if step % 3:
            continue
        least = (MIN_DRAWN_WIDTH + step // 6 % 2, 24)
        width, height = least if step % 2 else (rng.randint(80, 240), rng.randint(24, 70))
        lines = stage.lines(width, height, list(Glyphs)[(step + 3) % 4])
        text = "\n".join(lines)
        assert {cells(line) for line in lines} == {width}
        assert text.isascii() or step % 4
        for name in [f"p{seat + 1}" for seat in range(seats)] + [f"s{rules.store_piles}"]:
            assert name in text
        for slot, pile in enumerate(view.builds):
            assert f"b{slot + 1}" in text
            assert not pile or re.search(rf"(needs |→|>){len(pile) + 1}\b", text)
        assert re.search("[Yy]our turn|'s turn", "".join(lines[-4:]))
        stage.press(rng.choice("ucdefgwxyz"))
        stage.lines(width, height)
        stage.press("escape")


async def test_colour_never_carries_meaning_alone():
    async with staged("p1 hand: 2 5 9 13 swap; p1 up: 12; b1: 4") as stage:
        assert "╭────♦╮╔═════╗╭─────╮╭────!╮╔════★╗" in stage.text
        assert "♦ red  ★ Wild  ! Malice" in stage.text
        assert "►p1 Ann: your turn" in stage.text
        stage.type("5")
        assert stage.text.count("•╯") == 1


async def test_a_big_window_gets_drawn_cards_for_everyone():
    async with staged("seats: 5") as stage:
        assert "\n".join(stage.lines(80, 24)).count("╭UP") == 1
        assert "\n".join(stage.lines(160, 50)).count("╭UP") == 5


async def test_a_whole_pile_is_one_click_away():
    async with staged("seats: 5; p4 s2: 3 4 5 6 7 8 9 10 11") as stage:
        assert "[11]└10…" in stage.text
        stage.click("p4")
        assert "s2: 11 10 9 8 7 6 5 4 3" in stage.text


async def test_all_that_changed_since_my_last_move_is_marked():
    table = (
        "p1 hand: 12; p1 up: 13; p2 hand: 5 12; p2 stack: 6 12; b1: 4; draw: 9 9 9 9 10 10 10 10"
    )
    async with staged(table, pace=0) as stage:
        stage.type("store 12 s1")
        await stage.wait_for("You draw")
        assert stage.text.count("•╯") == 3


async def test_the_log_scrolls_back():
    async with staged("seats: 2") as stage:
        stage.show(*(Notice(f"line {n}.") for n in range(100)))
        assert "line 99." in stage.text
        stage.press("pageup")
        stage.lines()
        stage.press("pageup")
        assert "line 70." in stage.text
        assert "line 99." not in stage.text
        stage.press("escape")
        assert "Build piles" in stage.text


async def test_the_screen_says_who_is_awaited_and_why():
    async with staged("seats: 5") as stage:
        seating = [replace(seated, bot=False) for seated in stage.session.state.seats]
        seating[1:3] = (
            SeatState("Bo", presence=Presence.QUIT),
            SeatState("Cy", presence=Presence.DROPPED),
        )
        holdup = Holdup(awaited=(1, 2), voters=(0, 3, 4), votes=((3, (1, 2)),))
        stage.show(table=stage.session.state.table._replace(seats=tuple(seating)), holdup=holdup)
        assert "Waiting for Bo (quit) and Cy (dropped). greedy C voted" in stage.prose


def test_overwriting_half_a_wide_character_keeps_the_row_whole():
    canvas = Canvas(8, 1)
    canvas.put(0, 0, "名名名名名")
    canvas.put(1, 0, "ab")
    canvas.put(6, 0, "e\u0301\u2764\ufe0f")
    assert "".join(text for text, _ in canvas.spans(0)) == " ab 名e\u0301\u2764"


@pytest.mark.parametrize("text", ["名" * 50, "a" * 99, "one two " * 20, " " * 30 + "x" * 40])
def test_wrapping_loses_nothing_and_fits(text):
    rows = wrap(text, 11, "  ")
    assert max(map(cells, rows)) <= 11
    assert "".join("".join(rows).split()) == "".join(text.split())


@pytest.mark.parametrize("size", [(79, 24), (120, 30), (200, 60)])
@pytest.mark.parametrize("players", [3, 16, 17, 32])
async def test_the_standings_show_every_player(players, size):
    names = [f"名{number:02}{'x' * 16}" for number in range(players)]
    rows = tuple(
        ScoreRow(name, 1000 + n, 31, 30, note="ruling, bye", place=n + 1)
        for n, name in enumerate(names)
    )
    tables = tuple(RoundTable(tuple(names[n : n + 2])) for n in range(0, players - 1, 2))
    stage = Stage(LocalSession(new_game(extend({}), "Ann", ["greedy"], 0), load_bots(), 9))
    stage.show(
        state=Standings(own=stage.session.state.own, table=stage.session.state.table),
        tournament=TournamentState("Cup", 2, 5, 3, rows, (), tables),
    )
    text = "\n".join(stage.lines(*size))
    for number in range(players):
        assert re.search(rf"\b{number + 1} 名{number:02}x+…? +{1000 + number} +30/31", text), text
