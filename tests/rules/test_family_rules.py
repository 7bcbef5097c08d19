"""The keys that published and family rules need, one at a time."""

import pickle

import pytest

from harness.rules.tables import at, faces, legal, play
from p2pspite.rules import BadRules, Game, IllegalMove
from p2pspite.rules.describe import describe, differences
from p2pspite.rules.rulefile import extend
from p2pspite.rules.schema import rules_from_dict, rules_to_send

FULL_STORES = "p1 s1: 9; p1 s2: 5; p1 s3: 12; p1 s4: 12"
IN_ORDER = {"store_order": "same-or-one-lower"}


def sizes(game):
    return [len(hand) for hand in game.hands]


def test_a_hand_is_filled_after_its_turn_and_not_before():
    game = at("p1 hand: 5 9; p2 hand: 8 8", "store 9 s1", refill="end")
    assert (game.active, sizes(game)) == (1, [5, 2])
    assert sizes(at("p1 hand: 5 9; p2 hand: 8 8", "store 9 s1")) == [1, 5]


def test_a_turn_that_a_spite_ends_is_followed_by_its_refill():
    game = at("phase: react p2; p1 hand: 5 9; p2 hand: 8 stop", "spite stop", refill="end")
    assert sizes(game) == [5, 1]


def test_no_turn_is_played_with_an_empty_hand():
    assert sizes(at("b1: 4; p1 hand: 5; p2 hand: 8", "play 5 b1", refill="end")) == [5, 1]
    game = at("phase: react p2; p1 hand: 5; p2 hand: stop", "spite stop", refill="end")
    assert sizes(game) == [5, 5]


def test_a_card_is_stored_on_its_like_or_one_higher():
    game = at(f"p1 hand: 5 8 10; {FULL_STORES}", **IN_ORDER)
    assert legal(game) == ["store 5 s2", "store 8 s1"]
    with pytest.raises(IllegalMove, match="That pile has a 9 on top"):
        play(game, "store 10 s1")


def test_a_hand_that_fits_no_store_pile_is_shown():
    game = at(f"p1 hand: 3 6 7 10 13; {FULL_STORES}", **IN_ORDER)
    assert legal(game) == ["show"]
    assert faces(play(game, "show").discard) == "3 6 7 10 13"


def test_a_wild_is_stored_anywhere_and_takes_anything():
    stores = "p1 s1: wild; p1 s2: 5; p1 s3: 9; p1 s4: 9"
    game = at(f"p1 hand: 12 wild; {stores}", extends="twelves", **IN_ORDER)
    assert legal(game, "store") == ["store 12 s1", *(f"store wild s{n}" for n in (1, 2, 3, 4))]


@pytest.mark.parametrize(("seats", "piles"), [(2, 3), (3, 3), (4, 4), (5, 4)])
def test_build_piles_go_by_table_size(seats, piles):
    rules = extend({"build_piles": {"2": 3, "4": 4}})
    view = Game(rules, seats, 1).view()
    assert len(view.builds) == view.rules.build_piles == piles
    assert pickle.loads(pickle.dumps(view)) == view
    assert rules_from_dict(view.rules.to_dict()) == rules


def test_a_table_of_build_piles_needs_a_size_for_two():
    with pytest.raises(BadRules, match="The size for 2 must be there"):
        extend({"build_piles": {"3": 3}})


def test_malice_can_be_kept_for_others():
    game = at("seats: 3; b1: 12; p1 hand: 13 5", "play 13 b1", malice_on_self=False)
    assert legal(game) == ["malice p2", "malice p3"]
    with pytest.raises(IllegalMove, match="cannot name you"):
        play(game, "malice p1")


@pytest.mark.parametrize(
    ("rule", "stack", "winner"),
    [("nobody", "9", None), ("fewest", "9", 1), ("fewest", "9 9", None)],
)
def test_who_wins_when_the_cards_run_out(rule, stack, winner):
    table = f"p1 hand: 5 6; p1 stack: 8 8; p2 stack: {stack}; p2 hand: 7; discard: rest"
    game = at(table, "store 5 s1", extends="classic", exhausted_winner=rule)
    assert game.result == (winner, "exhausted")


@pytest.mark.parametrize(
    "change",
    [
        {"refill": "end"},
        IN_ORDER,
        {"malice_on_self": False},
        {"exhausted_winner": "fewest"},
        {"build_piles": {"2": 8, "3": 4}},
    ],
)
def test_each_is_told_to_guests_and_sent_only_if_it_is_used(change):
    usual, rules = extend({"empty_draw": "end"}), extend({"empty_draw": "end"} | change)
    assert len(differences(rules)) == len(differences(usual)) + 1
    assert describe(rules) != describe(usual)
    assert rules_from_dict(rules_to_send(rules)) == rules
    assert change.keys() & rules_to_send(usual).keys() <= {"build_piles"}
