"""Playing a match's games in this process."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from p2pspite.arena.match import Match
from p2pspite.bots.faults import Fault
from p2pspite.bots.guard import GuardedBot, runner_for
from p2pspite.bots.runner import Runner
from p2pspite.rules import Game, Move
from p2pspite.rules.events import narrate
from p2pspite.storage.local_record import LocalRecord

# A bot that hangs would otherwise cost its time limit again and again.
_LIVES = 1


class Thinking(NamedTuple):
    """What one bot did in one game."""

    bot: int
    faults: int
    first_fault: str
    moves: int
    seconds: float


class Outcome(NamedTuple):
    number: int
    winner: int | None  # a bot, not a seat
    decisions: int
    efforts: tuple[Thinking, ...]
    trace: bytes


class Players:
    """A match's bots. Their processes last until `close`."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.runners = [runner_for(bot, match.time_limit, match.in_process) for bot in match.bots]

    def play(self, number: int) -> Outcome:
        return Bout(self.match, self.runners, number).finish()

    def close(self) -> None:
        for runner in self.runners:
            runner.close()


class Bout:
    """One game of a match."""

    def __init__(self, match: Match, runners: Sequence[Runner], number: int) -> None:
        self._match = match
        self._number = number
        self.seating = match.seating(number)
        self.game = Game(match.rules, match.seats, match.deal_seed(number))
        self.moves: list[Move] = []
        self.faults: list[list[Fault]] = [[] for _ in self.seating]
        self.bots = [
            GuardedBot(
                match.bots[bot],
                runners[bot],
                match.bot_seed(number, seat),
                _LIVES,
                f"arena seed {match.seed}, game {number}",
                self.faults[seat].append,
            )
            for seat, bot in enumerate(self.seating)
        ]

    def decisions(self) -> Iterator[Move]:
        """Play the game. Each move is given just before it is made."""
        game, bots = self.game, self.bots
        listeners = [s for s, bot in enumerate(self.seating) if self._match.bots[bot].listens]
        while not game.result:
            move = bots[game.to_act].choose(game.view())
            yield move
            self.moves.append(move)
            game.notes = [] if listeners else None
            game.apply(move)
            for seat in listeners:
                bots[seat].observe(narrate(game.notes or (), seat))
        for seat in listeners:
            bots[seat].catch_up()

    def finish(self) -> Outcome:
        traced, rows = self._match.traced, []
        for move in self.decisions():
            if traced:
                legal = [*map(str, self.game.legal_moves())]
                rows.append(self._row(**self.game.to_dict(), legal=legal, move=str(move)))
        result = self.game.result
        assert result
        if traced:
            rows.append(self._row(bots=self._match.names(self._number), result=result._asdict()))
        efforts = tuple(
            Thinking(index, bot.faults, faults[0].summary if faults else "", bot.moves, bot.seconds)
            for index, bot, faults in zip(self.seating, self.bots, self.faults, strict=True)
        )
        winner = None if result.winner is None else self.seating[result.winner]
        return Outcome(self._number, winner, len(self.moves), efforts, b"".join(rows))

    def record(self) -> LocalRecord:
        match, number = self._match, self._number
        return LocalRecord(match.rules, match.names(number), match.deal_seed(number), self.moves)

    def _row(self, **fields: object) -> bytes:
        return json.dumps({"game": self._number, **fields}).encode() + b"\n"
