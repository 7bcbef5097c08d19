"""The built-in bots as partners, and the stacks that are advised against them."""

import pytest

from harness.bots.playing import bot, play_out
from harness.rules.tables import at, family_game
from p2pspite import load_rules
from p2pspite.engine.chances import win_chance
from p2pspite.engine.handicap import Showing, even_sizes
from p2pspite.engine.hint import hint

FAR = "p2 up: 12; p4 up: 12; p1 stack: 13 ? ?"


@pytest.mark.parametrize("case", [6, 0, 1, 2, 3, 7, 9, 10])
def test_every_bot_plays_a_whole_game_of_partners(case):
    game, _ = family_game(case)
    play_out(game, ["planner", "greedy", "casual", "random", "steady", "greedy"][: game.seats])
    assert game.result


@pytest.mark.parametrize("name", ["planner", "search"])
def test_it_builds_to_its_partners_card_by_both_their_piles(name):
    game = at(f"{FAR}; p1 hand: 5 10; p1 s1: 7; p3 s1: 6; p3 stack: 8 ? ?; b1: 4", partners=True)
    player, made = bot(name), []
    for _ in range(4):
        game.apply(move := player.choose(game.view()))
        made.append(str(move))
    assert made == ["play 5 b1", "play p3 s1 b1", "play s1 b1", "play p3 up b1"]


def test_it_leaves_a_pile_near_its_partners_card():
    def height_left(whose):
        ups = {"p2": 12, "p3": 12, "p4": 12} | {whose: 8}
        text = "p1 stack: 13 ? ?; p1 hand: 4 5 6 10 11; b1: 3; "
        game = at(text + "; ".join(f"{p} stack: {up} ? ?" for p, up in ups.items()), partners=True)
        player = bot("planner")
        while game.turn == 1:
            game.apply(player.choose(game.view()))
        return len(game.builds[0])

    assert height_left("p3") >= 5 and height_left("p2") == 3


@pytest.mark.parametrize("name", ["greedy", "planner"])
def test_malice_goes_to_a_rival_who_has_a_stack(name):
    text = "phase: malice; p2 stack:; p3 stack: 9; p4 stack: 9 ? ?"
    assert str(bot(name).choose(at(text, partners=True).view())) == "malice p4"


def test_the_chance_and_the_hint_are_the_teams():
    text = "p1 hand: 9 10; p2 stack: 12 ? ? ?; p4 stack: 12 ? ? ?; p1 stack: 11 ? ? ?; b1: 4"
    ahead, behind = (at(f"{text}; p3 stack: 5{' ?' * n}", partners=True).view() for n in (0, 12))
    assert win_chance(ahead) > 0.55 > 0.4 > win_chance(behind)
    assert str(hint(ahead)[0]) == "play p3 up b1" and "team's" in hint(ahead)[1]


def test_sizes_are_advised_only_after_a_one_sided_match():
    rules, rout, close = (
        load_rules(),
        [Showing(8, 6), Showing(8, 0)],
        [Showing(8, 1), Showing(8, 0)],
    )
    assert even_sizes(rules, [rout] * 3, [8, 8]) == [3, 8]
    assert not even_sizes(rules, [rout], [8, 8]) and not even_sizes(rules, [close] * 3, [8, 8])
    assert not even_sizes(rules, [rout] * 3, [3, 8])
    assert not even_sizes(rules, [[Showing(8, 9), Showing(8, 0)], close[::-1]], [8, 8])
