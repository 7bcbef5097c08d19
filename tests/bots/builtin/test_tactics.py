"""Positions with a clear best play, which `planner` and `search` both find."""

import pytest

from harness.bots.playing import bot, turn
from harness.rules.tables import at
from p2pspite.rules import Phase

pytestmark = pytest.mark.parametrize("name", ["planner", "search"])


def test_it_digs_through_a_store_pile_on_another_build_pile(name):
    game = at("p1 hand: 11 11; p1 stack: 5; p1 s1: 4 9; b1: 3; b2: 8")
    assert turn(name, game) == ["play s1 b2", "play s1 b1", "play up b1"]


def test_it_completes_a_pile_to_start_a_new_one(name):
    text = "p1 hand: 12 wild 7; p1 stack: 2; b1: 11; b2: 4; b3: 4; b4: 4"
    assert turn(name, at(text, extends="twelves"))[-1] == "play up b1"


def test_it_covers_a_wild_with_its_up_card(name):
    assert turn(name, at("p1 hand: stop 11; p1 stack: 6; b1: 4")) == ["wild stop up b1"]


def test_it_steals_the_card_that_it_lacks(name):
    game = at("p1 hand: steal 11; p1 stack: 8; p2 s2: 7; b1: 6")
    assert turn(name, game) == ["spite steal p2 s2", "play 7 b1", "play up b1"]


@pytest.mark.parametrize("rules", ["boxed", "twelves"])
def test_it_does_not_feed_the_next_player(name, rules):
    game = at("p1 hand: 5 9 10 10 11; p2 up: 6; b1: 4", extends=rules)
    assert "play 5 b1" not in turn(name, game)


@pytest.mark.parametrize("rules", ["boxed", "twelves"])
def test_it_builds_past_the_next_players_up_card(name, rules):
    game = at("p1 hand: 5 9 10 10 11; p2 up: 5; b1: 4", extends=rules)
    assert turn(name, game)[0] == "play 5 b1"


@pytest.mark.parametrize("rules", ["boxed", "twelves"])
def test_it_empties_its_hand_to_draw_again(name, rules):
    game = at("p1 hand: 3 4 5; b1: 2", extends=rules)
    assert turn(name, game)[:3] == ["play 3 b1", "play 4 b1", "play 5 b1"]


def test_it_keeps_a_wild_that_leads_nowhere(name):
    game = at("p1 hand: wild 6 8 8 9; b1: 2", extends="twelves")
    assert not [move for move in turn(name, game) if "wild" in move]


@pytest.mark.parametrize("spite", ["stop", "swap", "sweep"])
def test_it_spites_a_player_who_is_about_to_win(name, spite):
    game = at(f"p1 stack: 5; p2 hand: {spite} 5 9 10; b1: 4; phase: react p2")
    assert str(bot(name).choose(game.view())).startswith(f"spite {spite}")


def test_it_saves_its_spite_while_nothing_is_at_stake(name):
    game = at("p2 hand: stop swap 9 10; b1: 4; phase: react p2")
    assert str(bot(name).choose(game.view())) == "pass"


def test_its_malice_goes_to_the_leader(name):
    game = at("p1 hand: 13 5; p1 stack: 9; p3 stack: 4 ?; b1: 12", "play 13 b1")
    assert game.phase is Phase.MALICE
    assert str(bot(name).choose(game.view())) == "malice p3"


def test_it_plans_again_when_a_spite_spoils_its_route(name):
    game = at("p1 hand: 5 6 10; p1 up: 7; p2 hand: sweep; b1: 4; phase: react p2", "pass")
    player = bot(name)
    for move in ("play 5 b1", "spite sweep b1"):
        chosen = player.choose(game.view()) if game.to_act == 0 else game.legal_moves()[1]
        assert str(chosen) == move
        game.apply(chosen)
    assert str(player.choose(game.view())).startswith("store")


def test_it_plays_cards_out_when_the_draw_pile_would_end_the_game(name):
    text = "p1 hand: 9 9 9 9 9; p1 s1: 5 4 3; b1: 2; draw: 7 7 7 7 7 7; discard: rest"
    assert "play s1 b1" in turn(name, at(text, extends="classic"))


def test_it_aims_a_spite_at_a_rival_who_is_not_next(name):
    game = at("p1 hand: swap 9 9; p1 stack: 12; p2 up: 11; p3 up: 5; b1: 4")
    assert turn(name, game) == ["spite swap p3", "play up b1"]


def test_it_does_not_feed_a_rival_who_is_not_next(name):
    game = at("p1 hand: 5 9 10 10 11; p2 up: 12; p3 stack: 6; b1: 4")
    assert "play 5 b1" not in turn(name, game)
