"""Unfinished games against bots: each a record, and a note of who sat where."""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, convert

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.protocol.wire.timing import MAX_PACE
from p2pspite.storage.home import folder, home, write_whole, writing
from p2pspite.storage.local_record import SUFFIX, LocalRecord, read_local_record
from p2pspite.system import files

VERSION = 2
NEWEST = "bots"  # in place of the id of the game that was last started
_FIRST = "bots-0"  # the id of the one game that earlier releases kept
_MAX_SIZE = 1024 * 1024
_STAMP, _STAMP_LENGTH = "%Y-%m-%d-%H%M%S", 17


class _Note(Struct):
    record: str
    bots: tuple[str, ...]
    wins: tuple[int, ...]
    pace: Any = None  # one that cannot be used is ignored
    # Version 2 adds a sixth field, for a spec.
    plugins: tuple[Annotated[list[Any], Meta(min_length=5, max_length=6)], ...] = ()


class CannotResume(SpiteError):
    """A game's note or its record cannot be read."""

    def __init__(self, id_: str, why: str) -> None:
        ways = f"`p2pspite resume --forget {id_}` drops it, and `p2pspite play --new` starts anew"
        super().__init__(f"Cannot resume from {_note_path(id_)}: {why}. {ways}.")


def new_id() -> str:
    return f"{NEWEST}-{secrets.token_hex(3)}"


@dataclass(frozen=True)
class SavedGame:
    """An unfinished game on this machine. A person sits in the first seat."""

    record: LocalRecord
    bots: tuple[str, ...]
    wins: tuple[int, ...]  # in points, where the rules give a win more than one
    file_name: str
    pace: float | None = None  # if this game was given one of its own
    plugins: tuple[Any, ...] = ()  # each a stored BotEntry; a plain built-in bot has none
    id: str = field(default_factory=new_id)  # kept by a rematch
    has_a_next: bool = False  # it is over, and its match is not

    @property
    def path(self) -> Path:
        return home() / "records" / self.file_name

    @property
    def started(self) -> int:
        """Going by the time in its record's name."""
        try:
            return int(time.mktime(time.strptime(self.file_name[:_STAMP_LENGTH], _STAMP)))
        except (ValueError, OverflowError):
            return int(self.path.stat().st_mtime)

    def write(self, finished: bool) -> None:
        folder("records")
        self.record.write(self.path)
        if finished and not self.has_a_next:
            self.forget()
            return
        note = {"version": VERSION, "record": self.file_name, "bots": self.bots, "wins": self.wins}
        note |= {"pace": self.pace, "plugins": self.plugins}
        folder("unfinished")
        write_whole(_note_path(self.id), json.dumps(note).encode())

    @property
    def noted_record(self) -> str | None:
        """The file that its id's note names now, which another program may have changed."""
        note = _note(_note_path(self.id))
        return str(note.get("record")) if isinstance(note, dict) else None

    def forget(self) -> None:
        """Stop offering it. Its record stays."""
        if self.noted_record == self.file_name:
            _remove_note(self.id)

    def __str__(self) -> str:
        score = f", {' to '.join(map(str, self.wins))}" if any(self.wins) else ""
        if self.record.people[1:]:
            return f"on one screen: {listed(list(self.record.names))}{score}"
        rivals, own = list(self.record.names[1:]), ""
        if partner := self.record.rules.partner_of(0, len(self.record.names)):
            own = f"with {rivals.pop(partner - 1)}, "
        return f"{own}against {listed(rivals)}{score}"


def new_file_name() -> str:
    return f"{time.strftime(_STAMP)}-bots-{secrets.token_hex(2)}{SUFFIX}"


def saved_game(wanted: str | None = None) -> SavedGame | None:
    """The game with that id, or with none the one that was last played."""
    if (wanted := wanted and wanted.strip().lower()) == NEWEST:
        return newest(saved_games()) or saved_game()  # which says why none can be read
    return next(filter(None, (_read(id_) for id_ in _ids() if wanted in (id_, None))), None)


def newest(games: list[SavedGame]) -> SavedGame | None:
    return max(games, key=lambda game: game.started, default=None)


def forget_saved_game(wanted: str) -> str:
    """Says what became of it, if there is one. One that cannot be read goes only by its own id."""
    try:
        game = saved_game(wanted := wanted.strip().lower())
    except CannotResume:
        if wanted == NEWEST:
            raise
        _remove_note(wanted)
        return "Forgotten."
    if not game:
        return ""
    game.forget()
    return f"Forgotten. Its record: {game.path}"


def saved_games(on_damage: Callable[[SpiteError], object] = lambda _: None) -> list[SavedGame]:
    """All that can be read, from the one that was last played."""
    games: list[SavedGame] = []
    for id_ in _ids():
        try:
            games += filter(None, [_read(id_)])
        except SpiteError as error:
            on_damage(error)
    return games


def _ids() -> list[str]:
    played_at = {}
    for id_ in (_FIRST, *(path.stem for path in (home() / "unfinished").glob("bots-*.json"))):
        with suppress(OSError):
            played_at[id_] = _note_path(id_).stat().st_mtime_ns
    return sorted(played_at, key=played_at.__getitem__, reverse=True)


def _read(id_: str) -> SavedGame | None:
    cannot_resume = partial(CannotResume, id_)
    match content := _note(_note_path(id_)):
        case None:
            return None
        case {"version": int(version)} if version > VERSION:
            raise cannot_resume("a newer p2pspite wrote it. Upgrade p2pspite")
    try:
        note = convert(content, _Note)
    except ValidationError:
        note = None
    if note is None or note.record != Path(note.record).name:
        raise cannot_resume("it is damaged. Delete it")
    if not (path := home() / "records" / note.record).is_file():
        return None
    try:
        record = read_local_record(path)
    except SpiteError as error:
        raise cannot_resume(f"{str(error).removesuffix('.')}. Delete it") from None
    if not len(record.names) == len(note.bots) + max(1, len(record.people)) == len(note.wins):
        raise cannot_resume("it does not fit its record. Delete it")
    has_pace = isinstance(note.pace, int | float) and 0 <= note.pace <= MAX_PACE
    pace = float(note.pace) if has_pace else None
    return SavedGame(record, note.bots, note.wins, note.record, pace, note.plugins, id_)


def _remove_note(id_: str) -> None:
    with writing(path := _note_path(id_)):
        files.remove(path)


def _note_path(id_: str) -> Path:
    return home() / ("local-game.json" if id_ == _FIRST else f"unfinished/{id_}.json")


def _note(path: Path) -> object:
    try:
        with path.open("rb") as file:
            return json.loads(file.read(_MAX_SIZE))
    except OSError:
        return None
    except (ValueError, RecursionError):
        return "damaged"
