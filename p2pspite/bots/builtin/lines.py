"""Searching a turn for the lines of play that are worth comparing."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

from p2pspite.bots.builtin import steps
from p2pspite.bots.builtin.board import Board, Pause, Side
from p2pspite.bots.builtin.reach import reach_for
from p2pspite.rules import Card, Move, Rules
from p2pspite.rules.cards import HIGHEST, WILD
from p2pspite.rules.moves import PASS, SHOW, spite, store

Judge = Callable[[Board, Pause], float]
Path = tuple[tuple[Board, Move], ...]  # each move, with the position that it is made in

_LISTING_COST = 1 / 8  # the work of listing a position, against that of judging it


class Line(NamedTuple):
    value: float
    path: Path
    end: Board
    pause: Pause


class Effort(NamedTuple):
    positions: int  # the most work to spend on finding lines, in positions judged
    finalists: int  # at how many of them every way to store is weighed


def turn_lines(
    start: Board, rules: Rules, rival_seat: int, judge: Judge, effort: Effort
) -> list[Line]:
    """Lines that run until a new card is seen or the turn ends. There is always one."""
    lines, stops = _explore(start, rules, rival_seat, judge, effort.positions)
    if any(_is_free_gain(start, line, rules) for line in lines):
        return lines

    def ending(path: Path, position: Board, move: Move) -> Line:
        end = steps.ended(position, rules, move)
        return Line(judge(end, Pause.TURN_OVER), (*path, (position, move)), end, Pause.TURN_OVER)

    if len(stops) > effort.finalists:
        rough = [ending(path, at, _tidiest(at.me, rules)) for path, at in stops]
        best = heapq.nlargest(effort.finalists, rough, key=lambda line: line.value)
        stops = [(line.path[:-1], line.path[-1][0]) for line in best]
    return lines + [
        ending(path, at, move) for path, at in stops for move in steps.endings(at.me, rules)
    ]


def window_lines(start: Board, rules: Rules, rival_seat: int, judge: Judge) -> list[Line]:
    """Passing, and the Spites. They wait until the active player is about to gain something."""
    options = [(PASS, start, Pause.THEIR_MOVE)]
    if _is_urgent(start, rules):
        options += [(*step, Pause.THEIR_MOVE) for step in steps.spites(start, rival_seat)]
        if Card.STOP in start.me.hand:
            stopped = start._replace(me=steps.without(start.me, Card.STOP))
            options.append((spite(Card.STOP), stopped, Pause.STOPPED))
    return [Line(judge(end, pause), ((start, move),), end, pause) for move, end, pause in options]


def _is_urgent(position: Board, rules: Rules) -> bool:
    heights, _, rival = position
    if rules.malice and rules.complete_at - 1 in heights:
        return True
    distance = reach_for(rules).distance(heights, rival.up)
    bridged = rival.stack == 1 or any(pile[-1:] == (rival.up - 1,) for pile in rival.stores)
    return distance == 0 or (distance == 1 and bridged)


def _explore(
    start: Board, rules: Rules, rival_seat: int, judge: Judge, limit: int
) -> tuple[list[Line], list[tuple[Path, Board]]]:
    """The lines that turn up new cards, and the positions at which the turn could end."""
    distance = reach_for(rules).distance
    lines: list[Line] = []
    stops: list[tuple[Path, Board]] = []
    seen: set[object] = set()
    queue: list[tuple[int, int, Path, Board]] = [(0, 0, (), start)]
    while queue:
        found = len(lines) + len(stops)
        if found and found + len(seen) * _LISTING_COST >= limit:
            break
        _, _, path, position = heapq.heappop(queue)
        moves = _pressing(position, rules)
        if not moves:
            stops.append((path, position))
            moves = [*steps.builds(position, rules), *steps.spites(position, rival_seat)]
        for move, after in moves:
            heights, me, rival = after
            if (key := (tuple(sorted(heights)), me, rival)) in seen:
                continue
            seen.add(key)
            longer = (*path, (position, move))
            if not me.up or (position.me.hand and not me.hand):
                pause = Pause.NEW_HAND if me.up else Pause.NEW_UP
                lines.append(Line(judge(after, pause), longer, after, pause))
            else:
                # Nearer to the UP card or to an empty hand comes first, and wilds come last.
                rank = 2 * distance(heights, me.up) + len(me.hand) + 3 * _spent(start.me, me)
                heapq.heappush(queue, (rank, -len(seen), longer, after))
    return lines, stops


def _pressing(position: Board, rules: Rules) -> list[steps.Step]:
    """The forced moves, or else the play of an UP card that fits: neither is ever put off."""
    heights, me, _ = position
    if forced := steps.forced_value(position, rules):
        return [*steps.builds(position, rules, only=forced)]
    if me.up < WILD and me.up - 1 in heights:
        return [next(steps.builds(position, rules, only=me.up))]
    return []


def _is_free_gain(start: Board, line: Line, rules: Rules) -> bool:
    """Whether a line is plainly better than ending the turn.

    It spends no wild, and plays the UP card or earns a new hand without feeding the rival.
    """
    heights, me, rival = line.end
    if _spent(start.me, me):
        return False
    outlook = reach_for(rules).outlook
    return not me.up or outlook(heights, rival.up, rival.hand, rival.stores).missing > 2


def _spent(before: Side, after: Side) -> int:
    """How many wilds have left the hand."""
    return sum([face >= WILD for face in before.hand]) - sum([face >= WILD for face in after.hand])


def _tidiest(me: Side, rules: Rules) -> Move:
    """A quick guess at the best ending: a card on its like, or on one a little higher."""
    best = None
    for face in me.hand:
        if rules.can_store(face):
            for at, pile in enumerate(me.stores):
                gap = pile[-1] - face if pile else 2
                cost = (gap if gap >= 0 else HIGHEST - gap) + 2 * HIGHEST * (face >= WILD)
                if best is None or cost <= best[0]:
                    best = cost, face, at
    return store(*best[1:]) if best else SHOW
