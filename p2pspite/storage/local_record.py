"""The record of a game played on one machine: its rules, its seed and its moves.

A checksum finds damage. Nothing is signed, so the record proves nothing to anyone else.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean, decoded, sentence
from p2pspite.rules import Game, Move, Result, Rules
from p2pspite.rules.moves import PASS
from p2pspite.rules.schema import rules_from_dict
from p2pspite.storage.home import StorageError, write_whole

FORMAT = "p2pspite local game"
VERSION = 2
SUFFIX = ".spite"
MAX_SIZE = 64 * 1024 * 1024

_MAX_NAME = 60


class BadRecord(SpiteError):
    """A file is not a sound record of a local game."""

    def __init__(self, why: str, message: str = "") -> None:
        super().__init__(message or why)
        self.why = why  # without the file's name


class LocalOutcome(NamedTuple):
    result: Result | None
    moves: int  # those of the first seat, but for passes
    stand_in: str | None  # if bots made most of them, the one that made most


class _Stored(msgspec.Struct):
    version: Literal[1, 2]
    names: list[str]
    seed: int
    moves: list[str]
    rules: Any = None
    # From version 2:
    bots: tuple[str | None, ...] = ()
    id: str = ""
    autoplayed: dict[str, int] = {}
    has_left: bool = False
    forfeits: tuple[int, ...] = ()
    stacks: tuple[int, ...] | None = None


@dataclass(frozen=True)
class LocalRecord:
    """A game played on one machine: all that is needed to play it through again."""

    rules: Rules
    names: Sequence[str]  # in seat order
    seed: int
    moves: Sequence[Move]  # passes too
    bots: Sequence[str | None] = ()  # by seat, with None for a person; empty if it is not known
    id: str = ""  # every copy of a person's game has the same
    autoplayed: Mapping[str, int] = field(default_factory=dict)  # moves made for the person, by bot
    has_left: bool = False  # the person gave the game up
    forfeits: Sequence[int] = ()  # after so many moves, the bot that was to act lost by a fault
    stacks: Sequence[int] | None = None  # by seat, unless all are the rules' own size

    @property
    def people(self) -> list[int]:
        """Their seats. Several share one screen."""
        return [seat for seat, bot in enumerate(self.bots) if bot is None]

    def deal(self) -> Game:
        return Game(self.rules, len(self.names), self.seed, self.stacks)

    def steps(self) -> Iterator[Move | None]:
        """The moves, with None for each forfeit. `take_step` makes one."""
        for made, move in enumerate(self.moves):
            yield from [None] * self.forfeits.count(made)
            yield move
        yield from [None] * self.forfeits.count(len(self.moves))

    def game(self) -> Game:
        """The game after the last move."""
        game = self.deal()
        for step in self.steps():
            take_step(game, step)
        return game

    def outcome(self) -> LocalOutcome:
        game, moves, made = self.deal(), 0, self.autoplayed
        for step in self.steps():
            moves += game.to_act == 0 and step not in (None, PASS)
            take_step(game, step)
        busiest = max(sorted(made), key=made.__getitem__, default=None)
        return LocalOutcome(game.result, moves, busiest if 2 * sum(made.values()) > moves else None)

    def write(self, path: Path) -> None:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "rules": self.rules.to_dict(),
            "names": list(self.names),
            "seed": self.seed,
            "moves": [str(move) for move in self.moves],
            "bots": list(self.bots),
            "id": self.id,
            "autoplayed": dict(self.autoplayed),
            "has_left": self.has_left,
            **({"forfeits": list(self.forfeits)} if self.forfeits else {}),
            **({"stacks": list(self.stacks)} if self.stacks else {}),
        }
        data = _line(content | {"checksum": _checksum(content)}).encode()
        if len(data) > MAX_SIZE:
            raise StorageError(
                f"Cannot write {path}: a record has at most {MAX_SIZE // 2**20} MB. "
                "Play rules with a lower `turn_limit`."
            )
        write_whole(path, data)


def take_step(game: Game, step: Move | None) -> None:
    if step:
        game.apply(step)
    else:
        game.leave([game.to_act])


def is_local_record(path: Path) -> bool:
    """Whether the file starts as a local record does. False if it cannot be read."""
    try:
        return _text(path, 64).lstrip().startswith("{")
    except OSError:
        return False


def read_local_record(path: Path) -> LocalRecord:
    """Read a record, and check it by playing its moves."""
    try:
        if path.stat().st_size > MAX_SIZE:
            raise BadRecord(f"it is larger than {MAX_SIZE // 2**20} MB")
        content = json.loads(_text(path, MAX_SIZE))
        return _with_bots(_record(content), path)
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}. Check the path."
        raise BadRecord(f"it cannot be read ({error.strerror})", message) from None
    except SpiteError as error:
        problem = str(error)
    except (ValueError, RecursionError):
        problem = "it is damaged or cut short. Get another copy"
    raise BadRecord(problem, f"Cannot open the record {path}: {sentence(problem)}")


def _with_bots(record: LocalRecord, path: Path) -> LocalRecord:
    """Version 1 tells a person's game by its file's name alone, and letters bots of one kind."""
    if record.bots or "-bots-" not in path.name:
        return record
    return replace(record, bots=(None, *(re.sub(" [A-G]$", "", n) for n in record.names[1:])))


def _text(path: Path, most: int) -> str:
    if path.exists() and not path.is_file():
        raise OSError(0, "it is not a file")
    with path.open("rb") as file:
        return decoded(file.read(most))


def _record(content: Any) -> LocalRecord:
    if type(content) is not dict or content.get("format") != FORMAT:
        raise BadRecord("it is not a record of a game. Records end in .spite")
    if type(version := content.get("version")) is int and version > VERSION:
        raise BadRecord("a newer p2pspite wrote it. Upgrade p2pspite to open it")
    if content.pop("checksum", None) != _checksum(content):
        raise BadRecord("it has been changed or damaged. Get another copy")
    try:
        stored = msgspec.convert(content, _Stored)
    except msgspec.ValidationError:
        raise BadRecord("a part of it is missing. Get another copy") from None
    rules, names, seed = rules_from_dict(stored.rules), stored.names, stored.seed
    if len(stored.bots) not in (0, len(names)) or (
        None in stored.bots and stored.bots[0] is not None
    ):
        raise BadRecord("its bots do not fit its seats. Get another copy")
    if len(stored.forfeits) >= len(names):
        raise BadRecord("it has more forfeits than seats. Get another copy")
    game, played = Game(rules, len(names), seed, stored.stacks), []
    for number, text in enumerate(stored.moves, 1):
        try:
            for _ in range(stored.forfeits.count(number - 1)):
                take_step(game, None)
            game.apply(move := Move.parse(text))
        except SpiteError as error:
            raise BadRecord(f"move {number} cannot be made. {error}") from None
        played.append(move)
    return LocalRecord(
        rules,
        tuple(clean(name, _MAX_NAME) for name in names),
        seed,
        tuple(played),
        tuple(None if bot is None else clean(bot, _MAX_NAME) or "bot" for bot in stored.bots),
        clean(stored.id),
        {clean(bot, _MAX_NAME): moves for bot, moves in stored.autoplayed.items()},
        stored.has_left,
        stored.forfeits,
        stored.stacks,
    )


def _line(content: dict[str, Any]) -> str:
    """With no spare white space, so that every byte of the file is under the checksum."""
    return json.dumps(content, separators=(",", ":"), sort_keys=True)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(_line(content).encode()).hexdigest()
