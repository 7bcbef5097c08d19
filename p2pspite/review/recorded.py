"""`read_record`: a recorded game as the decisions that its players faced."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.review.replay import audited, opened_faces
from p2pspite.rules import EventKind, Game, Move, Result, Rules, View
from p2pspite.rules.cards import FACE, serial
from p2pspite.rules.moves import PASS
from p2pspite.storage.local_record import LocalRecord, is_local_record, read_local_record, take_step


class Decision(NamedTuple):
    n: int  # the move's number in a replay; a pass has that of the move after it
    view: View
    move: Move


@dataclass(frozen=True)
class RecordedGame:
    """A checked record, as the decisions that its players faced."""

    rules: Rules
    names: list[str]  # in seat order
    result: Result | None  # None if the game is unfinished
    numbered: Callable[[], Iterator[Decision]] = field(repr=False)

    def decisions(self) -> Iterator[tuple[View, Move]]:
        """Each with the view that its seat had. A hand that the record never opens gives none."""
        return ((view, move) for _, view, move in self.numbered())


def read_record(path: str | os.PathLike[str]) -> RecordedGame:
    """A game against bots, an arena's or a LAN table's, checked as `verify` checks it."""
    if not is_local_record(path := Path(path)):
        return _lan_game(path)
    record = read_local_record(path)
    decisions = partial(_local_decisions, record)
    return RecordedGame(record.rules, list(record.names), record.game().result, decisions)


def _local_decisions(record: LocalRecord) -> Iterator[Decision]:
    game, n = record.deal(), 1
    for step in record.steps():
        if step:
            yield Decision(n, game.view(), step)
        take_step(game, step)
        n += step is not PASS


def _lan_game(path: Path) -> RecordedGame:
    # For each frame of a replay, the game as each seat of its window had it, and the story so far.
    windows: list[tuple[list[Game], int]] = []

    def keep(ledger: Ledger) -> None:
        step, told = ledger.step, len(ledger.table.history)
        if told > (windows[-1][1] if windows else 0) and (step is None or isinstance(step, Act)):
            windows.append(([*map(step.floor, range(len(step.seats)))] if step else [], told))

    found = audited(path, keep)
    table, faces = found.ledger.table, opened_faces(found)
    history = [*table.history, *(table.game.notes or ())]

    def decisions() -> Iterator[Decision]:
        for n, (floors, told) in enumerate(windows, 1):
            note = history[told] if told < len(history) else None
            if note and note.kind is EventKind.MOVE and note.move:
                for game in floors:
                    seat = game.to_act
                    if all(card & FACE or serial(card) in faces for card in game.hands[seat]):
                        view = View(game, seat, faces)
                        if seat == note.seat or len(view.legal) > 1:
                            yield Decision(n, view, note.move if seat == note.seat else PASS)
                    if seat == note.seat:
                        break

    result = table.result if found.is_finished else None
    return RecordedGame(table.game.rules, [seat.name for seat in table.seats], result, decisions)
