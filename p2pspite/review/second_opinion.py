"""What a bot would have done at each decision of a recorded game."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, log_path
from p2pspite.bots.guard import GuardedBot, runner_for
from p2pspite.common.errors import SpiteError
from p2pspite.review.recorded import Decision
from p2pspite.review.replay import Replay
from p2pspite.rules import Event, EventKind, Move


def moves_of(entry: BotEntry, decisions: Sequence[Decision], replay: Replay) -> list[Move]:
    """It sits in each seat in turn, in a new process, and hears the game as that seat did."""
    moves = [decision.move for decision in decisions]

    def stop(fault: Fault) -> None:
        raise SpiteError(f"Bot {entry.name} {fault.summary}. See {log_path(entry.name)}")

    for seat in sorted({decision.view.seat for decision in decisions}):
        with closing(runner_for(entry, TIME_LIMIT)) as runner:
            bot, told = GuardedBot(entry, runner, seat, 1, "in a review", stop), 1
            for index, (n, view, _) in enumerate(decisions):
                if view.seat == seat:
                    bot.observe(list(_heard(replay, told, n, seat)))
                    told, moves[index] = n, bot.choose(view)
    return moves


def _heard(replay: Replay, start: int, stop: int, seat: int) -> Iterator[Event]:
    for frame in replay.frames[start:stop]:
        for event in frame.events:
            is_private = event.kind is EventKind.DRAW and event.seat != seat
            yield replace(event, cards=(None,) * len(event.cards)) if is_private else event
