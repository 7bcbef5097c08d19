"""A position's odds of winning: the stacks give a first guess, and the network corrects it."""

from math import exp, log, sqrt
from typing import Any, Final

from p2pspite.engine import features as f
from p2pspite.engine.pieces import (
    LEVEL,
    Builds,
    Pieces,
    Side,
    at_level,
    heading_for,
    missing_in,
    teamed,
)
from p2pspite.engine.spot import Spot, last_card_fits, leader_of
from p2pspite.engine.unseen import Unseen
from p2pspite.rules.cards import WILD
from p2pspite.rules.game import Game

WON: Final = 30.0  # as log odds

_ALL_BUT_LOST: Final = -8.0  # somebody else may still have a Spite
_LAST_CARD_FITS: Final = 1.0
# With partners, in stack cards, by how many cards are missing to a team's further UP card.
_SECOND_WAY: Final = [0.6, 0.3, 0.12, 0.04, 0.0, 0.12, 0.6]
# The same for a partner, who moves next of the two and cannot use the judge's hand.
_PARTNERS_WAY: Final = [0.36, 0.2, 0.08, 0.02, 0.0, 0.08, 0.36]
# The network never saw two who share their piles, and is too sure of what it makes of them.
_TRUST_WITH_TEAMS: Final = 0.5
_COUNTS: Final = [found.bit_count() for found in range(128)]


def chance_of(odds: float) -> float:
    return 1.0 / (1.0 + exp(-max(odds, -WON)))


def card_worth(spot: Spot) -> float:
    """What one stack card adds to the log odds. It is less while many are left to play."""
    cards = spot.me.stack
    for rival in spot.rivals:
        cards += rival.stack
    return worth_of_a_card(cards / (len(spot.rivals) + 1))


def worth_of_a_card(mean_stack: float) -> float:
    return 1.1 / sqrt(1.0 + mean_stack)


def first_guess(spot: Spot) -> float:
    worth, against = card_worth(spot), 0.0
    for rival in spot.rivals:
        against += exp(worth * (spot.me.stack - rival.stack))
    return -log(against) - _LAST_CARD_FITS * _feeds_a_later_rival(spot)


def _feeds_a_later_rival(spot: Spot) -> bool:
    """Good play meets this too seldom for the network to learn how bad it is."""
    if spot.pause == f.TURN_OVER:
        for place in range(1, len(spot.rivals)):
            if last_card_fits(spot, spot.rivals[place]):
                return True
    return False


class Prospect:
    """How near one side is to playing its cards."""

    def __init__(self, pieces: Pieces, builds: Builds, side: Side) -> None:
        wilds, up = min(side.wilds, f.MOST_WILDS), side.up
        heaps = side.heaps if side.mate is None else side.heaps + side.mate.heaps
        levels, gaps, fewest = 0, LEVEL, 99
        for height in builds.levels:
            supply = side.hand.values
            for heap in heaps:
                supply |= heap.runs[height]
            levels |= pieces.levels(height, supply, wilds)
            lacking = pieces.needs[height][up] & ~supply
            if _count(lacking) < fewest:
                gaps, fewest = lacking, _count(lacking)
        self.wilds = wilds
        self.gaps = gaps  # the values on the best route that only a wild or a draw can supply
        self.missing = f.WILD_UP if up >= WILD else missing_in(levels, up) if up else f.UNKNOWN_UP
        self.ready = at_level(levels, 0)  # the values that could be played with no card missing
        self.nearly = at_level(levels, 1)
        self.to_complete = missing_in(levels, 0)


class _Setting:
    """What many positions of one turn share: all but the judge's own hand and store piles."""

    def __init__(self, total: Any, guess: float, worth: float) -> None:
        self.total = total
        self.guess = guess
        self.worth = worth


class Judge:
    """Gives the odds of the positions that a seat can reach. `first` is from the turn's start."""

    def __init__(self, pieces: Pieces, game: Game, unseen: Unseen, first: Builds) -> None:
        self.pieces = pieces
        self.work = 0  # in positions listed or judged
        self._network = pieces.network
        self._unseen = unseen
        self._first = first
        self._has_teams = game.hot.across > 0
        self._fixed = unseen.features_of(game)
        self._thrift = unseen.thrift(game)
        self._settings: dict[int, _Setting] = {}

    def judge(self, spot: Spot) -> float:
        """Sets `spot.odds`, and gives it."""
        self.work += 2
        if not spot.me.stack:
            spot.odds = WON
        else:
            spot.odds = self._odds(spot.as_if_alone() if self._has_teams else spot)
        return spot.odds

    def _odds(self, spot: Spot) -> float:
        me, network = spot.me, self._network
        mover = spot.rivals[0]
        if spot.pause == f.THEIR_MOVE and last_card_fits(spot, mover):
            return _ALL_BUT_LOST
        key = spot.builds.code + spot.rivals_code() + (me.stack * 32 + me.up) * 8 + spot.pause
        if me.mate is not None:
            key += me.mate.code
        setting = self._settings.get(key)
        if setting is None:
            self.work += 2 * len(spot.rivals)
            total = network.total(self._shared(spot)) + spot.builds.total
            guess = first_guess(spot) - card_worth(spot) * self._second_way(spot, mover)
            setting = self._settings[key] = _Setting(total, guess, card_worth(spot))
        total = setting.total + me.hand.total + network.total(self._own(spot))
        held = me.hand.size
        for heap in me.heaps:
            total += heap.total
            held += len(heap.faces)
        edge = network.edge(total) - self._thrift * held
        if me.own is not None and me.mate is not None:
            partner = heading_for(teamed(me.mate, me.own), spot.builds)
            way = _PARTNERS_WAY[Prospect(self.pieces, spot.builds, partner).missing]
            edge += self._second_way(spot, me) + way - _PARTNERS_WAY[2]
        odds = min(setting.guess + setting.worth * edge, WON - 1)
        return odds * _TRUST_WITH_TEAMS if self._has_teams else odds

    def _second_way(self, spot: Spot, team: Side) -> float:
        """What a team gains by having a second UP card to head for."""
        mate = team.mate
        if mate is None or not 0 < mate.stack < team.stack:
            return 0.0
        further = heading_for(team, spot.builds, False)
        return _SECOND_WAY[Prospect(self.pieces, spot.builds, further).missing]

    def describe(self, spot: Spot) -> list[int]:
        """Every feature that `judge` adds up."""
        found = self._shared(spot) + spot.builds.features + spot.me.hand.features + self._own(spot)
        return found + [feature for heap in spot.me.heaps for feature in heap.features]

    def _shared(self, spot: Spot) -> list[int]:
        me = spot.me
        found = self._fixed + [  # noqa: RUF005 - it compiles to quicker code
            f.PAUSE + spot.pause * 4 + min(spot.wait, 3),
            f.RIVALS + len(spot.rivals) - 1,
            f.LEAD + 10 + max(-10, min(leader_of(spot.rivals).stack - me.stack, 10)),
            f.MY_UP + min(me.up, WILD),
            f.MY_STACK + f.STACK_SIZES[min(me.stack, 24)],
            f.MY_DISTANCE + _nearest_two(spot.builds, me.up),
        ]
        for place, rival in enumerate(spot.rivals):
            self._add_rival(found, spot, rival, min(place, 1))
        return found

    def _add_rival(self, found: list[int], spot: Spot, rival: Side, role: int) -> None:
        pieces, builds, me, up, hand = self.pieces, spot.builds, spot.me, rival.up, rival.hand
        now = Prospect(pieces, builds, rival)
        # A rival who left a route untaken lacks a card for it, unless this turn has eased it.
        closed = 0
        if builds is not self._first:
            closed = _count(Prospect(pieces, self._first, rival).gaps & ~now.gaps)
        is_moving = spot.pause == f.THEIR_MOVE and not role
        drawn = 0 if is_moving else max(pieces.hand_size - hand.size, 0)
        unseen = drawn + hand.unknown
        fresh = unseen if closed or is_moving else drawn
        stored = blocks = 0
        for heap in rival.heaps:
            stored, blocks = stored + len(heap.faces), blocks + heap.blocks
        offset, route, reach = 13, 0, 0
        if 0 < me.up < WILD:
            reach = (now.ready >> me.up & 1) + (now.nearly >> me.up & 1)
            if 0 < up < WILD:
                offset = (me.up - up) % pieces.run
                is_shared = builds.distance[me.up] - builds.distance[up] == offset
                route = 1 if not offset else 2 if is_shared else 3
        ahead = 3 + max(-3, min((me.stack - rival.stack + 1) // 2, 3))
        found += [
            f.RIVAL_UP + role * 15 + min(up, WILD),
            f.RIVAL_STACK + role * 10 + f.STACK_SIZES[min(rival.stack, 24)],
            f.RIVAL_MISSING + (role * f.PAUSES + spot.pause) * f.MISSING + now.missing,
            f.RIVAL_THREAT + (role * 7 + ahead) * f.MISSING + now.missing,
            f.RIVAL_LAST_CARDS + (role * 3 + min(rival.stack, 3) - 1) * f.MISSING + now.missing,
            f.RIVAL_DISTANCE + role * 27 + _nearest_two(builds, up),
            f.RIVAL_ODDS + role * 10 + self._unseen.odds(now.gaps, unseen, now.wilds),
            f.RIVAL_FRESH_ODDS + role * 10 + self._unseen.odds(now.gaps, fresh, now.wilds),
            f.RIVAL_RELIEF + role * 15 + min(_count(now.gaps), 4) * 3 + min(closed, 2),
            f.RIVAL_HAND + role * 21 + min(hand.size, 6) * 3 + min(now.wilds, 2),
            f.RIVAL_READY + role * 14 + _count(now.ready),
            f.RIVAL_NEARLY + role * 14 + _count(now.nearly),
            f.RIVAL_LIVE_TOPS + role * 5 + min(_count(now.ready & rival.tops), 4),
            f.RIVAL_STORED + role * 16 + min(stored if stored < 10 else 5 + stored // 2, 15),
            f.RIVAL_BLOCKS + role * 8 + min(blocks, 7),
            f.RIVAL_COMPLETION + role * 5 + now.to_complete,
            f.RIVAL_OFFSET + role * 14 + offset,
            f.RIVAL_ROUTE + role * 16 + route * 4 + min(builds.distance[me.up] // 2, 3),
            f.RIVAL_REACHES_MINE + role * 3 + reach,
        ]

    def _own(self, spot: Spot) -> list[int]:
        me = spot.me
        now, held, seconds = Prospect(self.pieces, spot.builds, me), me.hand.values, 0
        for heap in me.heaps:
            seconds |= heap.second_value
        at_hand, ready = held | me.tops, now.ready
        draws = 0 if spot.pause == f.NEW_UP else max(self.pieces.hand_size - me.hand.size, 0)
        return [
            f.MY_MISSING + spot.pause * f.MISSING + now.missing,
            f.MY_LAST_CARDS + (min(me.stack, 3) - 1) * f.MISSING + now.missing,
            f.MY_GAPS + min(_count(now.gaps), 5) * 4 + now.wilds,
            f.MY_ODDS + self._unseen.odds(now.gaps, draws, now.wilds),
            f.MY_READY + min(spot.wait, 1) * 14 + _count(ready),
            f.MY_NEARLY + _count(now.nearly),
            f.MY_COMPLETION + now.to_complete,
            f.VARIETY + min(_count(at_hand), 10),
            f.SHALLOW_VARIETY + _count(at_hand | seconds),
            f.STUCK_CARDS + min(_count(held & ~ready), 5) * 4 + min(_count(held & ready), 3),
            f.FAR_CARDS + min(_count(held & ~now.nearly), 5),
            f.LIVE_TOPS
            + min(_count(me.tops & ready), 4) * 3
            + min(_count(me.tops & now.nearly & ~ready), 2),
            f.BELOW_UP + (at_hand << 4 >> me.up & 15 if me.up < WILD else 0),
            f.GAPS_COVERED + min(_count(now.gaps & seconds), 2),
        ]


def _nearest_two(builds: Builds, up: int) -> int:
    if not 0 < up < WILD:
        return 8 * 3
    return min(builds.distance[up], 7) * 3 + min(builds.spare[up], 2)


def _count(values: int) -> int:
    return _COUNTS[values & 127] + _COUNTS[values >> 7]
