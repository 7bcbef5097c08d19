"""Who this player is, and who they have played with. Both are JSON files in the data folder."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

from msgspec import Struct

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import one_of, shaped, sized
from p2pspite.common.text import MAX_NAME, clean, folded
from p2pspite.crypto.identity import KEY_SIZE, Identity, fingerprint
from p2pspite.storage import home
from p2pspite.storage.json_file import UnreadableFile, read_json

FORMAT_VERSION = 1
MAX_IDENTITIES = 64
MAX_KNOWN = 1000
"""Past this many pairs of nickname and key, the one met longest ago is forgotten."""

_MAX_FILE_SIZE = 1 << 20
_held: set[Path] = set()  # the identities that this program has claimed


class _File(Struct):
    version: int


class _IdentityFile(_File):
    key: str
    secret: str

    def read(self) -> Identity:
        if (identity := Identity(_from_hex(self.secret))).key != _from_hex(self.key):
            raise Malformed("the two halves of the key do not match")
        return identity


class _PlayersFile(_File):
    players: list[tuple[str, str]]

    def read(self) -> list[tuple[str, bytes]]:
        return [(name, _from_hex(key)) for name, key in self.players]


_Kind = TypeVar("_Kind", bound=_File)
_Read = TypeVar("_Read")


class IdentityUnavailable(SpiteError):
    """The identity is in use by another process, or is not in this data folder."""


class IdentityInUse(IdentityUnavailable):
    pass


@contextmanager
def claim_identity(key: bytes | None = None) -> Iterator[Identity]:
    """Hold the first lasting identity that no other player on this account is using.

    With `key`, hold that very identity, as a player who resumes a game must.
    """
    folder = home.folder("identities")
    paths = [folder / f"{number}.json" for number in range(1, MAX_IDENTITIES + 1)]
    if key is not None:
        paths = [_path_of(key, paths)]
    for path in paths:
        with home.lock_if_free(path) as held:
            if held:
                _held.add(path)
                try:
                    yield _read_identity(path) or _new_identity(path)
                finally:
                    _held.remove(path)
                return
    who = f"All {MAX_IDENTITIES} identities are" if key is None else "This player's identity is"
    raise IdentityInUse(f"{who} in use by another p2pspite on this machine. Close it first.")


def is_owner() -> bool:
    """Whether this program plays under the folder's first identity, or would if it sat down."""
    first = home.home() / "identities" / "1.json"
    if held := {path for path in _held if path.parent == first.parent}:
        return first in held
    if not first.exists():
        return True
    with home.lock_if_free(first) as is_free:
        return is_free


class KnownPlayers:
    """The keys that nicknames have come with. Both methods may raise UnreadableFile."""

    def __init__(self) -> None:
        self._path = home.home() / "known-players.json"

    def warning(self, nickname: str, key: bytes) -> str | None:
        """Words for the player, if this nickname is known but not with this key."""
        wanted = folded(nickname, MAX_NAME)
        keys = [known for name, known in self._read() if name == wanted]
        if not keys or key in keys:
            return None
        return (
            f"{clean(nickname, MAX_NAME)} has a new key: {fingerprint(key)}, and last time "
            f"{fingerprint(keys[-1])}. It may be a new machine, or someone else. Ask them."
        )

    def remember(self, nickname: str, key: bytes) -> None:
        met = (folded(nickname, MAX_NAME), key)
        with home.locked(self._path):
            known = [*(each for each in self._read() if each != met), met][-MAX_KNOWN:]
            _write(self._path, players=[[name, each.hex()] for name, each in known])

    def _read(self) -> list[tuple[str, bytes]]:
        way_out = "delete it to forget whom you have played with"
        return _load(self._path, _PlayersFile, _PlayersFile.read, way_out) or []


def _path_of(key: bytes, paths: list[Path]) -> Path:
    damage = None
    for path in paths:
        try:
            if (identity := _read_identity(path)) and identity.key == key:
                return path
        except UnreadableFile as error:
            damage = damage or error
    raise damage or IdentityUnavailable(
        f"The identity {fingerprint(key)} is not in {paths[0].parent}. "
        "Restore that folder, or set P2PSPITE_HOME to the one that you played from."
    )


def _read_identity(path: Path) -> Identity | None:
    way_out = "delete it to get a new identity, which other players will not know"
    return _load(path, _IdentityFile, _IdentityFile.read, way_out)


def _new_identity(path: Path) -> Identity:
    identity = Identity()
    _write(path, key=identity.key.hex(), secret=identity.seed.hex())
    return identity


def _load(
    path: Path, kind: type[_Kind], read: Callable[[_Kind], _Read], way_out: str
) -> _Read | None:
    def parse(data: bytes) -> _Read:
        if shaped(stored := json.loads(data), _File).version > FORMAT_VERSION:
            raise UnreadableFile(f"{path} was written by a newer p2pspite. Upgrade to use it.")
        return read(shaped(stored, kind))

    return read_json(path, _MAX_FILE_SIZE, parse, way_out)


def _write(path: Path, **fields: object) -> None:
    text = json.dumps({"version": FORMAT_VERSION, **fields}, indent=1)
    home.write_whole(path, f"{text}\n".encode(), private=True)


def _from_hex(text: str) -> bytes:
    return bytes(one_of(bytes.fromhex(text), Annotated[bytes, sized(KEY_SIZE)]))


def own_keys(unreadable: dict[Path, str] | None = None) -> list[bytes]:
    """The first is that of whoever plays alone on this account.

    One that cannot be read is empty, so that the next does not take its place.
    """
    keys = []
    for number in range(1, MAX_IDENTITIES + 1):
        path = home.home() / "identities" / f"{number}.json"
        try:
            keys += [identity.key] if (identity := _read_identity(path)) else []
        except SpiteError:
            keys.append(b"")
            if unreadable is not None:
                unreadable[path] = (
                    "it is damaged, so the games played under it are not known as yours"
                )
    return keys
