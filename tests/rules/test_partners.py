"""Partners, stacks of one's own size, and room for six."""

import pickle
from collections import Counter
from dataclasses import replace

import pytest

from harness.rules.tables import at, faces, family_game, legal, play, random_play
from p2pspite.rules import BadRules, Game, IllegalMove, Move, load_rules
from p2pspite.rules.errors import BadPosition
from p2pspite.rules.house import PARTNERS, with_room_for
from p2pspite.rules.moves import FROM_PARTNER, FROM_UP
from p2pspite.rules.position import position
from p2pspite.rules.rulefile import extend
from p2pspite.rules.schema import PRESETS, rules_to_send


def pairs(text, *moves, **changes):
    for seat in ("p3", "p4"):
        if f"{seat} up" not in text and f"{seat} stack" not in text:
            text += f"; {seat} up: 11"
    return at(text, *moves, partners=True, **changes)


def refused(game, move):
    with pytest.raises(IllegalMove) as caught:
        play(game, move)
    return str(caught.value)


@pytest.mark.parametrize(
    "text", ["play p3 up b1", "play p3 s2 b1", "wild stop p3 s1 b1", "wild p4 up p4 s6 b12"]
)
def test_a_partners_place_is_written_with_its_seat(text):
    move = Move.parse(text.upper())
    assert str(move) == text and pickle.loads(pickle.dumps(move)) is move
    assert (move.cover or move.source).seat == int(text.split(" p")[1][0]) - 1


def test_a_partners_cards_play_alone_as_a_wild_and_as_its_cover():
    game = pairs("p1 hand: stop 9; b1: 4; p3 stack: 5 6; p3 s2: 6; p2 s1: 5")
    assert legal(game, "play") == ["play p3 up b1"]
    assert legal(game, "wild") == ["wild stop p3 s2 b1"]
    assert "that is p3" in refused(game, "play p2 s1 b1")
    assert "no card on p3 s1" in refused(game, "play p3 s1 b1")
    assert game.view().card(Move.parse("play p3 up b1")) == 5
    assert play(game, "play p3 up b1").view().partner.up == 6
    assert legal(pairs("p1 hand: 6; b1: 4; p3 up: stop"), "wild") == ["wild p3 up 6 b1"]
    assert "no partners" in refused(at("p1 hand: 9; b1: 4; p2 up: 5"), "play p2 up b1")


def test_only_ones_own_hand_and_up_card_force_a_move():
    assert "store 9 s1" in legal(pairs("p1 hand: 9; p3 up: 1"))
    assert legal(pairs("p1 hand: 1 9; p3 up: 1")) == ["play 1 b1", "play p3 up b1"]
    assert legal(pairs("p1 hand: 1 9; b1: 4; p3 up: 5")) == ["play 1 b2"]


def test_a_team_wins_once_both_stacks_are_empty():
    game = pairs(
        f"p1 hand: 9 9; p1 stack: 5; p3 stack: 6 7; b1: 4; draw: {'10 ' * 7}",
        "play up b1",
        "play p3 up b1",
    )
    assert not game.result and "stack is empty" in refused(game, "play up b1")
    play(game, "store 9 s1")
    while game.turn < 5:
        game.apply(game.legal_moves()[-1])
    assert game.active == 0
    assert play(game, "play p3 up b1").result == (0, "stack") and game.result.winners == (0, 2)
    late = pairs("turn: p3; p1 stack: 5; p3 stack:; b1: 4", "play p1 up b1")
    assert (late.result.winner, late.result.winners) == (2, (0, 2))
    assert at("p1 stack: 5; b1: 4", "play up b1").result.winners == (0,)


def test_a_partner_is_no_opponent():
    game = pairs("p1 hand: steal swap bury 9; p2 s1: 4; p3 s1: 4; p3 hand: stop; p4 hand: stop")
    assert not [move for move in legal(game, "spite") if "p3" in move]
    assert "own partner" in refused(game, "spite swap p3")
    assert [each.seat for each in game.view().opponents] == [1, 3]
    game.open_window()
    assert game.to_act == 3 and play(game, "pass").to_act == 0
    assert Game(seed=0).view().partner is None


def test_malice_and_swap_need_a_stack():
    game = pairs("p1 hand: 9 swap; p2 stack:; b1: 12; p3 s1: 13")
    assert legal(game, "spite") == ["spite swap p4"]
    play(game, "play p3 s1 b1")
    assert game.to_act == 0 and legal(game) == ["malice p1", "malice p3", "malice p4"]
    assert "empty stack" in refused(game, "malice p2")
    assert not legal(pairs("p1 hand: 9 swap; p1 stack:"), "spite")


def test_the_smallest_stack_is_the_teams_sum_and_both_score():
    text = "p1 hand: 9; p1 stack: 9; p3 stack: 9 9 8 8; p2 stack: 7 7; p4 stack: 7 7"
    game = pairs(text, "store 9 s1", turn_limit=1, points={"win": 25, "per_card": 5})
    assert (game.result, game.result.winners, game.points()) == ((1, "turn-limit"), (1, 3), 50)
    assert pairs(text + " 6", "store 9 s1", turn_limit=1).result.winners == ()


def test_a_leavers_stack_goes_under_their_partners():
    game = pairs("p1 stack: 3 4; p1 hand: 9; p1 s1: 8; p3 stack: 5 6")
    game.leave([0])
    assert (faces(game.stacks[2]), faces(game.discard)) == ("5 6 3 4", "9 8")
    assert game.view(1).players[2].stack == (5, None, 3, None) and not game.result
    game.leave([1, 3])
    assert (game.result, game.result.winners) == ((2, "forfeit"), (2,))
    assert len(game.discard) > 16


def by_the_book(game):
    """The moves that take a partner's card, found by lending those cards as store piles."""
    seat, partner, own = game.active, game.partner_of(game.active), game.rules.store_piles
    lent = [game.stacks[partner][:1], *game.stores[partner]]
    names = [f"p{partner + 1} up", *(f"p{partner + 1} s{n + 1}" for n in range(own))]
    view, found = game.view(), set()
    for one, other in ((a, b) for a in range(len(lent)) for b in range(len(lent))):
        for kept in range(own):
            alone = view.known.as_game(replace(game.rules, partners=False, store_piles=3))
            alone.stores[seat] = [lent[one], lent[other] * (one != other), game.stores[seat][kept]]
            renamed = {"s1": names[one], "s2": names[other], "s3": f"s{kept + 1}"}
            for move in legal(alone, ("play", "wild")):
                found.add(" ".join(renamed.get(word, word) for word in move.split()))
    return found


@pytest.mark.parametrize("case", range(16))
def test_random_games_of_partners_keep_every_rule(case):
    game, rng = family_game(case)
    cards = Counter(card & 31 for card in game.cards())
    for number, move in enumerate(random_play(game, rng, limit=250)):
        partner = game.partner_of(game.to_act)
        assert partner != game.active and (move.kind != "spite" or move.seat != partner)
        assert Counter(card & 31 for card in game.cards()) == cards
        if number % 9 == 0:
            view = game.view()
            assert position(str(game)) == game
            assert pickle.loads(pickle.dumps(view)) == view
            assert view.sample(rng).legal_moves() == view.legal
            if game.phase == "play":
                assert set(legal(game, ("play", "wild"))) == by_the_book(game)
        assert move.kind != "store" or move.origin < FROM_UP < FROM_PARTNER
    if result := game.result:
        view = pickle.loads(pickle.dumps(game.view()))
        twins = view.result, position(str(game)).result, pickle.loads(pickle.dumps(result))
        assert {each.winners for each in twins} == {result.winners}
        assert len(result.winners) in (0, 2)


def test_a_position_needs_a_card_for_each_team():
    with pytest.raises(BadPosition, match="has already won"):
        pairs("p1 stack:; p3 stack:")
    assert position("p5 up: 3", extend({"partners": True, "max_players": 6})).seats == 6


def test_each_seat_can_have_its_own_stack_and_the_usual_sizes_change_nothing():
    assert [len(stack) for stack in Game("boxed", 3, 1, [1, 20, 31]).stacks] == [1, 20, 31]
    assert Game("boxed", 2, 1, [8, 8]) == Game("boxed", 2, 1)
    assert "partners" not in rules_to_send(load_rules())


@pytest.mark.parametrize(
    ("changes", "seats", "stacks", "advice"),
    [
        ({"partners": True}, 5, None, "for 4 players, not 5. Have one sit out, or play without"),
        ({"partners": True, "extends": "twelves"}, 5, None, "4 or 6 players, not 5. Add a player"),
        ({"partners": True}, 2, None, "Add a player or a bot"),
        ({}, 6, None, "rule file with `max_players = 6`"),
        ({}, 2, [30, 30], "has room for 52. Make them 8 shorter"),
        ({}, 2, [0, 3], "from 1 card up"),
        ({}, 2, [3], "each of the 2 seats"),
    ],
)
def test_an_impossible_table_is_told_what_would_work(changes, seats, stacks, advice):
    with pytest.raises(BadRules, match=advice):
        Game(extend(changes), seats, 0, stacks)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("partners", ["yes", "no"])
def test_every_preset_can_be_made_to_seat_six_and_is_the_same_for_fewer(preset, partners):
    rules = PARTNERS.set_in(load_rules(preset), partners)
    wider = with_room_for(rules, 6)
    assert Game(wider, 6, 0).seats == 6
    assert Game(wider, 4, 0).stacks == Game(rules, 4, 0).stacks
    assert with_room_for(extend({"stack_size": 10}), 6).stack_size == (10, 10, 10, 10, 8)
