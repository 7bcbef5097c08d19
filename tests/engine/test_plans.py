"""`view.plans()` and `view.chance()`, held against the rules core."""

import random
from collections import Counter

import pytest

from harness.rules.tables import at, family_game, random_play, seeded_game
from p2pspite import Game, Kind, Move, Phase, position

CASES = [0, 1, 2, 3, *range(12, 30), -1, -2, -6, -7, -9]  # those below 0 have partners
PASS = Move.parse("pass")


def games(case, every=5, limit=100):
    game, rng = seeded_game(case) if case >= 0 else family_game(-case)
    return (game for n, _ in enumerate(random_play(game, rng, limit)) if n % every == 0)


def made(game, move):
    game, seat = game.copy(), game.to_act
    game.apply(move)
    while game.active == seat != game.to_act:
        game.apply(PASS)
    return game


def has_news(before, after, seat):
    """Whether the turn is over, or the seat sees a card that it did not."""
    known = {card >> 6 for card in before.view(seat).as_game().cards() if card & 31}
    shown = (*after.hands[seat], *(card for stack in after.stacks for card in stack[:1]))
    return after.turn != before.turn or after.result or any(c >> 6 not in known for c in shown)


def table(view):
    """All but the cards that a plan turns up."""
    stores = [sorted(player.stores) for player in view.players]
    stacks = [len(player.stack) for player in view.players]
    return repr((view.turn, view.result, sorted(map(len, view.builds)), stores, stacks))


@pytest.mark.parametrize("case", CASES)
def test_a_plan_is_legal_stops_at_the_first_news_and_knows_no_hidden_card(case):
    for game in games(case):
        view = game.view()
        plans = view.plans(limit=25)
        assert 0 < len(plans) <= 25
        for plan in plans:
            real = game
            for move in plan.moves:
                assert not has_news(game, real, view.seat)
                real = made(real, move)
            assert has_news(game, real, view.seat) or view.phase is Phase.REACT
            then = real.view(view.seat)
            assert table(plan.view) == table(then) and plan.view.up in (None, then.up)
            assert not Counter(plan.view.hand) - Counter(then.hand)
        # Other hidden cards give the same plans.
        twin = view.sample(random.Random(case)).view(view.seat).plans(limit=25)
        assert [(p.moves, p.view.to_dict()) for p in twin] == [
            (p.moves, p.view.to_dict()) for p in plans
        ]


def every_end(start, game, ends, visited):
    for move in game.view().distinct:
        after = made(game, move)
        if has_news(start, after, start.to_act):
            ends.add(table(after.view(start.to_act)))
        elif (key := str(after)) not in visited and len(visited) < 40:
            visited.add(key)
            every_end(start, after, ends, visited)


@pytest.mark.parametrize("case", CASES)
def test_the_plans_reach_all_that_trying_every_move_does(case):
    for game in games(case, every=11):
        if game.phase is not Phase.REACT:
            every_end(game, game, ends := set(), visited := set())
            if len(visited) < 40:
                assert {table(plan.view) for plan in game.view().plans(limit=5000)} == ends


def test_two_orders_of_the_same_moves_are_one_plan():
    plans = at("p1 hand: 5 9 12; b1: 4; b2: 8").view().plans()
    assert sum(len(plan.moves) == 3 for plan in plans) == 1
    assert len(plans) == 3 + 2 + 2 + 1


def test_a_plan_that_turns_up_a_card_comes_first_and_does_not_know_it():
    (plan,) = at("p1 hand: 5 6 12; p1 up: 7; b1: 4").view().plans(limit=1)
    assert repr(plan) == "<Plan: play 5 b1, play 6 b1, play up b1>"
    assert (plan.view.up, plan.view.hand, plan.view.legal, plan.view.plans()) == (
        None,
        (12,),
        (),
        [],
    )
    assert plan.view.sample(random.Random(0)).view().up


def test_a_plan_goes_on_past_a_stack_card_that_all_have_seen():
    best, *_ = at("p1 hand: 12 12; p1 stack: 5 6* ?; b1: 4").view().plans()
    assert [str(move) for move in best.moves] == ["play up b1"] * 2


def test_a_reshuffle_in_a_plan_invents_no_card():
    game = at("p1 hand: 5; b1: 4")
    game.discard, game.draw = tuple(card | 32 for card in game.draw), ()
    emptied = game.view().plans()[0].view
    assert emptied.hand == () and emptied.players[0].hand == (None,) * 5


def test_out_of_turn_a_plan_is_one_move():
    view = position("p1 hand: stop 9; turn: p2; phase: react p1").view()
    assert [plan.moves[0].kind for plan in view.plans()] == [Kind.PASS, Kind.SPITE]
    assert Game(seed=1).view(1 - Game(seed=1).to_act).plans() == []


@pytest.mark.parametrize("limit", [0, -1, 2.5, None])
def test_a_bad_limit_is_named(limit):
    with pytest.raises(ValueError, match="`limit` is a number of plans"):
        Game(seed=1).view().plans(limit=limit)


@pytest.mark.parametrize("case", CASES)
def test_every_seat_and_every_plan_has_a_chance(case):
    for game in games(case, every=20):
        views = [*map(game.view, range(game.seats)), *(p.view for p in game.view().plans(limit=6))]
        assert all(0 <= view.chance() <= 1 for view in views)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("p1 hand: 5 6 11; p1 up: 7; b1: 4", "play 5 b1"),  # to a new UP card
        ("p1 hand: 3 4; b1: 2", "play 3 b1"),  # to a new hand
        ("p1 hand: 5 9 9 12; p2 stack: 6; b1: 4", "store"),  # and not to the rival's last card
    ],
)
def test_the_best_plan_has_the_best_chance(text, first):
    best = max(at(text).view().plans(), key=lambda plan: plan.view.chance())
    assert str(best.moves[0]).startswith(first)
