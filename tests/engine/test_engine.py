"""The engine's picture of a game, held against the rules core and against its own fitting."""

import random

import pytest

from harness.engine.fitting import OUTPUTS, Model
from harness.engine.self_play import play
from harness.rules.tables import at, family_game, random_play, seeded_game
from p2pspite import Game, Kind, Phase
from p2pspite.engine.analysis import Analysis
from p2pspite.engine.chances import win_chance
from p2pspite.engine.features import GROUPS, NEW_HAND
from p2pspite.engine.judge import WON, card_worth, first_guess
from p2pspite.engine.pieces import members
from p2pspite.engine.playouts import malice_on_leader
from p2pspite.engine.spot import after, spot_in
from p2pspite.engine.unseen import Unseen
from p2pspite.engine.value_network import ValueNetwork, family, weights_path


def analyses(case, every=7):
    game, rng = seeded_game(case) if case >= 0 else family_game(-case)
    for number, _ in enumerate(random_play(game, rng, limit=150)):
        if number % every == 0:
            yield game, Analysis(game.view())


def seen(spot):
    sides = sorted(
        (m for each in (spot.me, *spot.rivals) for m in members(each)), key=lambda side: side.seat
    )
    return spot.builds.heights, [(s.stack, [heap.faces for heap in s.heaps]) for s in sides]


@pytest.mark.parametrize("case", [*range(0, 30, 4), -3, -6, -7, -9])  # those below 0 have partners
def test_a_move_does_to_a_spot_what_it_does_to_the_game(case):
    for game, analysis in analyses(case):
        for move in game.view().distinct:
            spot, real = after(analysis.pieces, analysis.start, game, move), game.copy()
            assert spot.move_in(game).kind is move.kind and spot.move_in(game) in game.legal_moves()
            real.apply(move)
            if real.phase is Phase.MALICE:
                real.apply(malice_on_leader(real))
            # With nothing left to draw, malice adds no card.
            if not real.result and real.draw:
                assert seen(spot) == seen(spot_in(analysis.pieces, real, game.to_act))


@pytest.mark.parametrize("case", range(0, 30, 4))
def test_the_packed_network_is_the_fitted_one_and_no_feature_strays(case):
    repeating = (
        "store pile",
        "face in hand",
        "build pile",
        "rival",
        "the same, by their",
        "the same, from",
    )
    single = [rows for name, rows in GROUPS.items() if not any(r in name for r in repeating)]
    for game, analysis in analyses(case, 50):
        model = Model(weights_path(family(game.rules, len(game.sides()))))
        for plan in analysis.plans()[:5]:
            if plan.odds < WON - 1:
                features = analysis.judge.describe(plan)
                assert all(sum(feature in rows for feature in features) == 1 for rows in single)
                units = model.rows[features].sum(axis=0)
                units[1:] = units[1:].clip(0)
                held = plan.me.hand.size + sum(len(heap.faces) for heap in plan.me.heaps)
                edge = units @ OUTPUTS - held * Unseen(game, game.to_act).thrift(game)
                odds = first_guess(plan) + card_worth(plan) * edge
                assert plan.odds == pytest.approx(odds, abs=1e-3)


def ways(game, seat, found, visited):
    """Whether some order of building plays the UP card, and whether one empties the hand."""
    for move in game.legal_moves():
        if move.kind in (Kind.PLAY, Kind.WILD):
            (ahead := game.copy()).apply(move)
            if len(ahead.stacks[seat]) < len(game.stacks[seat]):
                found.add("up")
            elif len(game.hands[seat]) == 1 and move.source.card:
                found.add("hand")
            elif (key := str(ahead)) not in visited and len(visited) < 300:
                visited.add(key)
                ways(ahead, seat, found, visited)
    return found


def test_the_turn_search_finds_every_route_that_trying_all_moves_does():
    game, rng, routes = Game("twelves", seed=1), random.Random(1), 0
    for _ in random_play(game, rng, limit=120):
        plans, stack = Analysis(game.view()).plans(), len(game.stacks[game.to_act])
        found = ways(game, game.to_act, set(), set())
        reaches_up = any(plan.me.stack < stack for plan in plans)
        assert reaches_up or "up" not in found
        assert reaches_up or "hand" not in found or any(plan.pause == NEW_HAND for plan in plans)
        routes += len(found)
    assert routes > 10


def test_a_rival_in_a_playout_finds_a_long_route():
    rival = "p2 stack: 12; p2 s1: 7 6 5 4; p2 s2: 11 10 9 8; p2 s3: wild; p2 s4: wild"
    game = at(f"p1 hand: 7 7 7 7 7; {rival}; b1: 2; b2: 1", extends="twelves")
    analysis, rng = Analysis(game.view()), random.Random(0)
    plan = analysis.plans()[:1]
    assert [analysis.chances(plan, rng) for _ in range(5)] == [[0]] * 5


def test_chances_follow_the_stacks_and_the_table():
    even, crowded = (win_chance(Game(seats=seats, seed=3).view()) for seats in (2, 4))
    assert 0.3 < even < 0.7 and 0.1 < crowded < 0.45
    assert (
        win_chance(at("p1 stack: 9 ?").view(0))
        > 0.8
        > 0.2
        > win_chance(at("p1 stack: 9 ?").view(1))
    )
    won = at("p1 stack: 5; b1: 4", "play up b1")
    assert (win_chance(won.view(0)), win_chance(won.view(1))) == (1, 0)


def test_fitting_lowers_the_error_and_saves_weights_that_load(tmp_path):
    samples = [play("covered-crowd", (model := Model()).network(), 1, 1500)]
    errors = [model.fit(samples, 0.01) for _ in range(20)]
    assert errors[-1] < 0.8 * errors[0]
    model.save(tmp_path / "trial.json")
    assert Model(tmp_path / "trial.json").whole_numbers() == model.whole_numbers()
    assert ValueNetwork(*model.whole_numbers()).edge(0) == 0
