"""Playing a match's games in this process."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from p2pspite.arena.match import Match
from p2pspite.bots.faults import Fault, FaultKind
from p2pspite.bots.file_use import Stamps
from p2pspite.bots.guard import GuardedBot, runner_for
from p2pspite.bots.runner import DirectRunner, Runner
from p2pspite.bots.wire import move_from
from p2pspite.rules import Game, Move, Reason, View
from p2pspite.rules.events import narrate
from p2pspite.storage.local_record import LocalRecord, take_step
from p2pspite.system.warden import ending_what_is_started

LOSSES_KEPT = 3  # for each bot

_FORFEIT = "forfeit"
_MOST_HANGS = 2
_MOST_DETAIL = 2000


class Thinking(NamedTuple):
    """What one bot did in one game."""

    bot: int
    faults: int
    first_fault: str
    moves: int
    seconds: float
    lead: int = 0  # in stack cards at the end, summed over its rivals
    detail: str = ""  # the fault's traceback, or the last that the bot printed


class Outcome(NamedTuple):
    """What one game came to."""

    number: int
    winner: int | None  # a bot, not a seat
    decisions: int
    efforts: tuple[Thinking, ...]
    trace: bytes
    reason: str = Reason.STACK
    moves: str = ""  # joined by commas; left out of a game that nobody will want to see
    files: Stamps | None = None
    gaps: tuple[str, ...] = ()  # in the bots' confinement
    partner: int | None = None  # a bot that has won too

    def is_won_by(self, bot: int) -> bool:
        return bot in (self.winner, self.partner)

    @property
    def losers(self) -> list[Thinking]:
        """Those who lost by their play."""
        beaten = (
            each
            for each in self.efforts
            if self.winner is not None and not self.is_won_by(each.bot)
        )
        return [each for each in beaten if not each.faults]


class Players:
    """A match's bots. Their processes, and any that they start, last until `close`.

    No process meets a deal twice: a bot has one for each rotation, and new ones for each pair of
    a contest.
    """

    def __init__(self, match: Match) -> None:
        self.match = match
        self._held = ExitStack()
        self._runners: dict[tuple[int, int], Runner] = {}
        self._worst: dict[int, list[int]] = {}
        self._hangs: Counter[int] = Counter()  # games in a row that ran out at the first move
        self._pair: int | None = None

    def play(self, number: int, *, keeps_moves: bool = False) -> Outcome:
        match = self.match
        if self._pair != (pair := number // match.games_per_pair if match.pairs else 0):
            self.close()
            self._pair = pair
            if match.in_process and not all(bot.builtin for bot in match.bots):
                self._held.enter_context(ending_what_is_started())
        bout = Bout(match, [self._runner(bot, number) for bot in match.seating(number)], number)
        outcome = bout.finish()
        for bot, guarded, faults in zip(bout.seating, bout.bots, bout.faults, strict=True):
            has_hung = guarded.moves == 1 and faults and faults[0].kind is FaultKind.TIMEOUT
            if match.pairs and guarded.moves:
                self._hangs[bot] = self._hangs[bot] + 1 if has_hung else 0
        # The worst losses of a run are among the worst of those who play its games.
        notable = [each for each in outcome.losers if self._is_among_worst(each)]
        if keeps_moves or notable or match.recorded or number < match.seats:
            return outcome._replace(moves=",".join(str(step or _FORFEIT) for step in bout.steps))
        return outcome

    def close(self) -> None:
        self._runners, self._worst, self._hangs = {}, {}, Counter()
        self._held.close()

    def _runner(self, bot: int, game: int) -> Runner:
        match, entry = self.match, self.match.bots[bot]
        if self._hangs[bot] >= _MOST_HANGS:
            return _GivenUp()
        is_here = match.in_process and not entry.command
        if (key := (bot, 0 if is_here else match.rotation(game))) not in self._runners:
            runner = runner_for(entry, match.time_limit, match.in_process)
            self._runners[key] = self._held.enter_context(closing(runner))
        return self._runners[key]

    def _is_among_worst(self, loser: Thinking) -> bool:
        before = self._worst.get(loser.bot, [])
        self._worst[loser.bot] = sorted([*before, loser.lead])[:LOSSES_KEPT]
        return before != self._worst[loser.bot]


class _GivenUp(DirectRunner):
    """In place of a contest's entry that never answers, and would cost its time in every game."""

    def __init__(self) -> None:
        self._files_read = dict

    def start(self, seed: int) -> None:
        summary = "was not asked, as it had twice run out of time at its first move"
        raise Fault(FaultKind.TIMEOUT, summary)


def record_of(match: Match, number: int, moves: str) -> LocalRecord:
    made: list[Move] = []
    forfeits = []
    for text in filter(None, moves.split(",")):
        if text == _FORFEIT:
            forfeits.append(len(made))
        else:
            made.append(move_from(text))
    names, seed = match.names(number), match.deal_seed(number)
    return LocalRecord(match.rules, names, seed, made, bots=names, forfeits=forfeits)


class Bout:
    """One game of a match. A bot that has a fault is out of it, and any others play on."""

    def __init__(self, match: Match, runners: Sequence[Runner], number: int) -> None:
        """`runners` are in seat order."""
        self._match = match
        self._number = number
        self._runners = runners
        self.seating = match.seating(number)
        self.game = Game(match.rules, match.seats, match.deal_seed(number))
        self.steps: list[Move | None] = []
        self.faults: list[list[Fault]] = [[] for _ in self.seating]
        self.bots = [
            GuardedBot(
                match.bots[bot],
                runners[seat],
                match.bot_seed(number, seat),
                1,
                f"arena game {number}",
                self.faults[seat].append,
            )
            for seat, bot in enumerate(self.seating)
        ]
        self._behind: dict[int, int] = {}  # the stacks that those who are out are counted with

    def decisions(self) -> Iterator[Move | None]:
        """Play the game. Each move is given just before it is made, and None for a fault."""
        game, bots, whole_stack = self.game, self.bots, len(self.game.stacks[0])
        listeners = [s for s, bot in enumerate(self.seating) if self._match.bots[bot].listens]
        while not game.result:
            bot = bots[acting := game.to_act]
            step: Move | None = bot.choose(View(game, acting))
            if bot.faults:
                step, self._behind[acting] = None, max(whole_stack, len(game.stacks[acting]))
                listeners = [seat for seat in listeners if seat != acting]
            yield step
            self.steps.append(step)
            game.notes = [] if listeners else None
            take_step(game, step)
            for seat in listeners:
                bots[seat].observe(narrate(game.notes or (), seat))
        for seat in listeners:
            bots[seat].catch_up()

    def finish(self) -> Outcome:
        traced, rows = self._match.traced, []
        for move in self.decisions():
            if traced and move:
                legal = [*map(str, self.game.legal_moves())]
                rows.append(self._row(**self.game.to_dict(), legal=legal, move=str(move)))
        result = self.game.result
        assert result
        if traced:
            rows.append(self._row(bots=self._match.names(self._number), result=result.to_dict()))
        left = [self._behind.get(seat, len(stack)) for seat, stack in enumerate(self.game.stacks)]
        for winner in result.winners if result.reason is Reason.FORFEIT else ():
            left[winner] = 0  # so that a fault never spares a bot's margin
        teams = ({seat, self.game.partner_of(seat)} for seat in range(len(left)))
        left = [sum(left[seat] for seat in team) for team in teams]
        files = Stamps()
        for runner in self._runners:
            files |= runner.files_read()
        return Outcome(
            self._number,
            None if result.winner is None else self.seating[result.winner],
            len(self.steps) - len(self._behind),
            tuple(self._effort(seat, sum(left) - len(left) * own) for seat, own in enumerate(left)),
            b"".join(rows),
            str(result.reason),
            files=files,
            gaps=tuple(gap for runner in self._runners for gap in runner.gaps),
            partner=None if result.partner is None else self.seating[result.partner],
        )

    def _effort(self, seat: int, lead: int) -> Thinking:
        """A fault in hearing the end is only logged, as it can no longer lose the game."""
        bot, fault = self.bots[seat], self.faults[seat][0] if seat in self._behind else None
        summary, detail = (fault.summary, fault.detail[-_MOST_DETAIL:]) if fault else ("", "")
        figures = int(bool(fault)), summary, bot.moves, bot.seconds, lead, detail
        return Thinking(self.seating[seat], *figures)

    def _row(self, **fields: object) -> bytes:
        return json.dumps({"game": self._number, **fields}).encode() + b"\n"
