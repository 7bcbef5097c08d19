"""Searching a turn for the plans that are worth comparing. A plan is the Spot at which it ends."""

from typing import Final

from p2pspite.engine.features import NEW_HAND, THEIR_MOVE
from p2pspite.engine.judge import WON, Judge, Prospect
from p2pspite.engine.pieces import Pieces, heading_for
from p2pspite.engine.spot import (
    MID_TURN,
    Spot,
    builds_from,
    forced_value,
    passed,
    shown,
    spites_from,
    stored,
)
from p2pspite.rules.cards import HIGHEST, WILD

_ANY: Final = (1 << WILD) - 1


class Effort:
    """How widely and deeply a turn is searched."""

    def __init__(self, positions: int, finalists: int, depth: int = 999) -> None:
        self.positions = positions  # the most that are listed
        self.finalists = finalists  # at how many of them every way to store is weighed
        self.depth = depth  # the most moves that are seen ahead
        self.weighs_all = False  # even ending the turn when something plainly better is open
        self.lists_all = False  # even passing over an UP card that fits, and what follows a win


def plans_from(start: Spot, judge: Judge, effort: Effort) -> list[Spot]:
    """Judged plans that run until a new card is seen or the turn ends. There is always one."""
    if start.pause == MID_TURN:
        return _turn_plans(start, judge, effort)
    plans = [start]
    if start.before is None:
        plans = [passed(start)]
        if is_urgent(judge.pieces, start):
            spites_from(judge.pieces, start, plans, False)
    for plan in plans:
        judge.judge(plan)
    return plans


def best_of(plans: list[Spot]) -> Spot:
    best = plans[0]
    for plan in plans:
        if plan.odds > best.odds:
            best = plan
    return best


def is_urgent(pieces: Pieces, spot: Spot) -> bool:
    """Out of turn, a Spite can wait until the active player is about to gain something."""
    builds, rival = spot.builds, heading_for(spot.rivals[0], spot.builds)
    if spot.pause != THEIR_MOVE:
        return False
    if pieces.has_malice and builds.fitting >> pieces.run & 1:
        return True
    distance = builds.distance[rival.up]
    is_bridged = rival.stack == 1 or rival.wilds > 0 or rival.tops << 1 >> rival.up & 1 == 1
    return distance == 0 or (distance == 1 and is_bridged)


def _turn_plans(start: Spot, judge: Judge, effort: Effort) -> list[Spot]:
    pieces = judge.pieces
    plans, stops, listed = explore(pieces, start, effort)
    judge.work += listed
    for plan in plans:
        judge.judge(plan)
    if plans and best_of(plans).odds == WON:
        return plans
    if not effort.weighs_all:
        for plan in plans:
            if _is_free_gain(pieces, start, plan):
                return plans
    rough: list[Spot] = []
    if len(stops) > effort.finalists:
        rough = [_tidiest(pieces, stop) for stop in stops]
        for plan in rough:
            judge.judge(plan)
        stops = []
        for _ in range(effort.finalists):
            rough.remove(best := best_of(rough))
            assert best.before is not None
            stops.append(best.before)
    for stop in stops:
        for plan in endings(pieces, stop):
            judge.judge(plan)
            plans.append(plan)
    return plans + rough


def _is_free_gain(pieces: Pieces, start: Spot, plan: Spot) -> bool:
    """For no wild, it plays the UP card, or earns a new hand and feeds no rival."""
    if plan.me.wilds < start.me.wilds:
        return False
    if plan.me.stack < start.me.stack:
        return True
    return plan.pause == NEW_HAND and next_rival_lacks(pieces, plan) > 2


def next_rival_lacks(pieces: Pieces, spot: Spot) -> int:
    """How many cards, to play an UP card."""
    return Prospect(pieces, spot.builds, heading_for(spot.rivals[0], spot.builds)).missing


def explore(pieces: Pieces, start: Spot, effort: Effort) -> tuple[list[Spot], list[Spot], int]:
    """The plans that turn up new cards, the positions at which the turn could end, and the work."""
    listed, lists_all = 0, effort.lists_all
    plans: list[Spot] = []
    stops: list[Spot] = []
    seen: set[int] = set()
    waiting = [start]
    while waiting and (len(seen) < effort.positions or not (plans or stops)):
        spot = waiting.pop()
        me = heading_for(spot.me, spot.builds)
        steps: list[Spot] = []
        if forced := forced_value(pieces, spot):
            # A lower forced value may go first, from where it forces nothing.
            builds_from(pieces, spot, pieces.forced & 2 * forced - 1, steps)
        elif me.up < WILD and spot.builds.fitting >> me.up & 1 and not lists_all:
            builds_from(pieces, spot, 1 << me.up, steps)
            del steps[1:]
        else:
            stops.append(spot)
            if effort.depth > 99 or len(spot.path()) < effort.depth:
                builds_from(pieces, spot, _ANY, steps)
                if me.hand.wilds:
                    spites_from(pieces, spot, steps, lists_all)
        listed += len(steps)
        for step in steps:
            key = step.key()
            if key in seen:
                continue
            seen.add(key)
            if step.pause == MID_TURN:
                # Nearer to the UP card or to an empty hand comes first, and wilds come last.
                spent = start.me.wilds - step.me.wilds
                up = heading_for(step.me, step.builds).up
                step.rank = 2 * step.builds.distance[up] + step.me.hand.size + 3 * spent
                _queue(waiting, step)
            else:
                plans.append(step)
                if not step.me.stack and not lists_all:
                    return plans, stops, listed
    return plans, stops, listed


def _queue(waiting: list[Spot], spot: Spot) -> None:
    """They are kept in order, with the lowest and latest last."""
    low, high = 0, len(waiting)
    while low < high:
        middle = (low + high) // 2
        if waiting[middle].rank < spot.rank:
            high = middle
        else:
            low = middle + 1
    waiting.insert(low, spot)


def endings(pieces: Pieces, spot: Spot) -> list[Spot]:
    """The ways to end the turn."""
    me = spot.me
    found = []
    for pile, heap in enumerate(me.heaps):
        if me.heaps.index(heap) == pile:
            for face in me.hand.kinds:
                if pieces.can_store(face, heap):
                    found.append(stored(pieces, spot, face, pile))
    return found or [shown(pieces, spot)]


def _tidiest(pieces: Pieces, spot: Spot) -> Spot:
    """A quick guess at the best ending: a card on its like, or on one a little higher."""
    least, best_face, best_pile = 999, 0, 0
    for face in spot.me.hand.kinds:
        for pile, heap in enumerate(spot.me.heaps):
            if pieces.can_store(face, heap):
                gap = heap.top - face if heap.top else 2
                cost = (gap if gap >= 0 else HIGHEST - gap) + (2 * HIGHEST if face >= WILD else 0)
                if cost <= least:
                    least, best_face, best_pile = cost, face, pile
    return stored(pieces, spot, best_face, best_pile) if best_face else shown(pieces, spot)
