"""The deals and rulings that an organiser makes by itself. Facts go in, and entries come out."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from p2pspite.common.packing import Malformed
from p2pspite.common.text import listed
from p2pspite.lan.game.endings import WAIT_TO_REJOIN
from p2pspite.net.link import SILENCE
from p2pspite.protocol.replica.sighting import Sighting
from p2pspite.protocol.replica.waiting import BEYOND_THE_CLOCK, IDLE_AFTER
from p2pspite.protocol.wire.opening import Opening
from p2pspite.tournament.links.messages import Seated
from p2pspite.tournament.log.entries import Dealt, Dropped, Fixture, Ousted, Ruling
from p2pspite.tournament.results.store import TournamentStore

RECORD_ON_ITS_WAY = 3.0
TIME_TO_HEED = 15.0  # from when a player's screen says that the table is waiting for them
LONGEST_GAME = 3 * 3600.0
LONGEST_STEP = 2.0  # any more between two looks is this machine's own sleep

Decision = Dealt | Dropped | Ousted | Ruling


class Survey(NamedTuple):
    """What the organiser can see at one moment."""

    now: float
    here: Collection[int]
    is_cut_off: bool  # whether it may be this machine that is away, and not the others
    seated: Mapping[int, Seated]
    games: Mapping[bytes, Sighting]


class Referee:
    """Deals and rules by timing what the signed log says is owed, and who is away."""

    def __init__(self, store: TournamentStore) -> None:
        terms = store.log.terms
        # A link takes SILENCE to be found dead. So an outage is known before any time runs out.
        self.patience = max(terms.patience, WAIT_TO_REJOIN) + SILENCE
        idle = max(IDLE_AFTER, terms.clock + BEYOND_THE_CLOCK)
        self.time_to_move = max(terms.patience, idle + TIME_TO_HEED) + terms.pace + SILENCE
        self.away: set[int] = set()  # for the patience
        self.awaited: set[int] = set()  # whom some table waits for, to deal or to go on
        self.deadline = math.inf  # for the next look, if nothing changes
        self._store, self._log = store, store.log
        self._survey = Survey(0.0, (), True, {}, {})
        self._timers: dict[object, float] = {}
        self._asked: dict[object, bool] = {}  # the timers of this look, and whether each runs
        self._spent: dict[tuple[Fixture, int], float] = {}
        self._waited_for: set[tuple[Fixture, int]] = set()

    def has_lasted(self, what: object, seconds: float, *, is_running: bool = True) -> bool:
        """Whether this has been asked at every look, and has run for that long in all."""
        self._asked.setdefault(what, is_running)
        left = seconds - self._timers.setdefault(what, 0.0)
        if is_running and left > 0:
            self.deadline = min(self.deadline, self._survey.now + min(left, LONGEST_STEP / 2))
        return is_running and left <= 0

    def look(self, survey: Survey) -> list[Decision]:
        """What is due now. While it is cut off it times nobody who is away, nor their table."""
        step = min(survey.now - self._survey.now, LONGEST_STEP)
        self._timers = {
            what: self._timers[what] + (step if ran else 0.0) for what, ran in self._asked.items()
        }
        self._spent |= {who: self._spent.get(who, 0.0) + step for who in self._waited_for}
        self._survey, self._asked, self._waited_for = survey, {}, set()
        self.awaited, self.deadline = set(), math.inf
        absent, tables = set(self._log.active).difference(survey.here), self._store.open_tables
        if survey.is_cut_off:
            self.away, self.awaited = set(), absent
            tables = [each for each in tables if absent.isdisjoint(self._log.expected_at(each))]
        else:
            self.away = {number for number in absent if self.has_lasted(number, self.patience)}
        return [due for table in tables for due in self._judge(table)]

    def _judge(self, table: Fixture) -> Iterator[Decision]:
        log, case = self._log, self._store.case_at(table)
        expected, deal = log.expected_at(table), log.deal_at(table)
        if table.round < len(log.rounds):
            yield Ruling(table, None, "no record decides it")
        elif convicted := case.convicted.difference(log.ousted.get(table, ())):
            yield from (Ousted(table, number, "cheated") for number in sorted(convicted))
        elif len(expected) < 2:
            if self.has_lasted((table, "walkover"), RECORD_ON_ITS_WAY):
                yield self._ruling(table, dict.fromkeys(log.seating(table), "dropped out"))
        elif deal is None:
            yield from self._deal(table)
        elif game := self._survey.games.get(deal.game_id):
            yield from self._follow(table, log.players_in(deal), game)

    def _deal(self, table: Fixture) -> Iterator[Decision]:
        log, expected = self._log, self._log.expected_at(table)
        ready = {
            number: said
            for number in expected
            if (said := self._survey.seated.get(number))
            and said.round == table.round
            and said.nonce not in log.nonces
        }
        if late := set(expected) - ready.keys():
            self.awaited |= late
            yield from self._time(table, "undealt", late, "did not sit down")
            return
        members = [log.entrants[n].as_member(ready[n].nonce) for n in expected]
        deal = Dealt(table, Opening.draw_up(log.terms_of(table), members).data)
        if log.began_as_version_1 and len(begun := {s.begun for s in ready.values()}) == 1:
            with suppress(Malformed):  # the game that they had begun goes on
                log.check(carried := Dealt(table, begun.pop()))
                deal = carried
        yield deal

    def _follow(self, table: Fixture, players: list[int], game: Sighting) -> Iterator[Decision]:
        def numbers(peers: Collection[int]) -> set[int]:
            return {players[peer] for peer in peers}

        log = self._log
        expected, ousted = set(log.expected_at(table)), log.ousted.get(table, {})
        members, owing = numbers(game.members), numbers(game.owing)
        out = members - expected - (numbers(game.leavers) - owing)
        may_go = {*ousted, *numbers(game.cheats)}
        usurpers = {players[p] for p, gone in game.calls if players[gone] not in may_go} - may_go
        is_void = not game.has_begun and len(expected) < len(players)
        is_overlong = self.has_lasted((table, "open", len(expected)), LONGEST_GAME)
        if usurpers:
            yield from self._oust(table, usurpers, "voted a player off with no ruling")
        elif gone := out.difference(ousted):
            if self.has_lasted((table, "going"), RECORD_ON_ITS_WAY):
                yield from self._oust(table, gone, "dropped out")
        elif out or is_void or game.is_halted or not owing:
            # Moves do not restart this wait, or one who is out could play on for nothing.
            yield from self._time(table, "blocked", set(), "")
            is_hopeless = is_void or (out and 2 * len(members & expected) <= len(members))
            wait = WAIT_TO_REJOIN if is_hopeless else self.patience  # it may be catching up
            is_in_sight = expected <= set(self._survey.here)
            if self.has_lasted((table, len(players), frozenset(out)), wait, is_running=is_in_sight):
                yield from self._deal_afresh(table, players, members - numbers(game.leavers))
        elif is_overlong:
            slowest = max(sorted(expected), key=lambda n: self._spent.get((table, n), 0.0))
            yield from self._oust(table, {slowest}, "took the longest")
        else:
            yield from self._time(table, game.stamp, owing, "did not move")

    def _deal_afresh(
        self, table: Fixture, players: list[int], left_in: set[int]
    ) -> Iterator[Decision]:
        """The game cannot go on, and nothing shows whose fault that is."""
        expected = self._log.expected_at(table)
        if gone := set(expected) - left_in:
            yield from self._oust(table, gone, "left the game")
        elif len(expected) < len(players):
            yield from self._deal(table)
        else:
            yield Ruling(table, None, "the game cannot go on")

    def _time(self, table: Fixture, what: object, owing: set[int], why: str) -> Iterator[Decision]:
        """While anyone is away the table waits for them, so nobody else's time runs."""
        expected = self._log.expected_at(table)
        absent, overdue = set(expected).difference(self._survey.here), set[int]()
        self.awaited |= absent
        for number in expected:
            if is_waited_for := number in (absent or owing):
                self._waited_for.add((table, number))
            for kind, limit in ((True, self.patience), (False, self.time_to_move)):
                is_running = is_waited_for and kind == bool(absent)
                if self.has_lasted((table, what, number, kind), limit, is_running=is_running):
                    overdue.add(number)
        yield from (Dropped(number, False) for number in sorted(overdue & absent))
        yield from self._oust(table, overdue, "dropped out" if absent else why)

    def _oust(self, table: Fixture, numbers: set[int], why: str) -> Iterator[Decision]:
        """Where that leaves nobody to play, it is the table's ruling."""
        expected = self._log.expected_at(table)
        if len(set(expected) - numbers) > 1:
            yield from (Ousted(table, number, why) for number in sorted(numbers))
        elif numbers:
            yield self._ruling(table, dict.fromkeys(numbers, why), numbers)

    def _ruling(self, table: Fixture, why: dict[int, str], out: Collection[int] = ()) -> Ruling:
        log = self._log
        winner = next((n for n in log.expected_at(table) if n not in out), None)
        why = why | log.ousted.get(table, {})
        losers = [number for number in sorted(why) if number != winner]
        reasons = (
            f"{listed([log.entrants[n].name for n in losers if why[n] == words])} {words}"
            for words in dict.fromkeys(why[number] for number in losers)
        )
        return Ruling(table, winner, "; ".join(reasons))
