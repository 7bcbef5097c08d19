"""The planners' small model of a turn agrees with the rules core."""

import pytest

from p2pspite.bots.builtin import steps
from p2pspite.bots.builtin.board import board_of, rival_seat
from p2pspite.rules import Kind, Phase, Zone
from tests.rules.tables import random_play, seeded_game


def listed(view):
    start, rules = board_of(view), view.rules
    if forced := steps.forced_value(start, rules):
        return [*steps.builds(start, rules, only=forced)]
    return [
        *steps.builds(start, rules),
        *steps.spites(start, rival_seat(view)),
        *[(move, steps.ended(start, rules, move)) for move in steps.endings(start.me, rules)],
    ]


def essence(view, move):
    """What a move does, whichever of several equal piles it picks."""
    zone = move.target and move.target.zone
    if zone is Zone.BUILD:
        return move.kind, move.source, move.cover, len(view.builds[move.pile])
    return (move.source, view.stores[move.pile]) if move.kind is Kind.STORE else move


def views(case):
    game, rng = seeded_game(case)
    for number, _ in enumerate(random_play(game, rng, limit=240)):
        if game.phase is Phase.PLAY and number % 3 == 0:
            yield game, game.view()


@pytest.mark.parametrize("case", range(40))
def test_it_lists_every_different_legal_move_and_no_other(case):
    for _, view in views(case):
        moves = [move for move, _ in listed(view)]
        assert set(moves) <= set(view.legal)
        known = [
            m for m in view.legal if m.kind is not Kind.SPITE or m.origin in steps.KNOWN_SPITES
        ]
        aimed = [move for move in known if move.seat in (-1, rival_seat(view))]
        assert {essence(view, move) for move in moves} == {essence(view, move) for move in aimed}


@pytest.mark.parametrize("case", range(40))
def test_each_move_leads_where_the_rules_core_goes(case):
    for game, view in views(case):
        for move, expected in listed(view):
            after = game.copy()
            after.apply(move)
            if after.result or move.kind is Kind.SHOW:
                continue
            after.active = view.seat  # so that the rival is the same seat
            heights, me, rival = board_of(after.view(view.seat))
            assert (heights, rival.stores) == (expected.heights, expected.rival.stores)
            assert (me.stack, me.stores) == (expected.me.stack, expected.me.stores)
            assert expected.me.up in (me.up, 0) and expected.rival.up in (rival.up, 0)
            assert expected.me.hand in (me.hand, ())
            assert expected.rival.stack == rival.stack + (after.phase is Phase.MALICE)
