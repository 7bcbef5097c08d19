"""An entrant's private note of a tournament: the way back to it, and the seed for the next deal."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped
from p2pspite.crypto.identity import fingerprint
from p2pspite.net.addresses import Address
from p2pspite.protocol.log.keying import nonce_for
from p2pspite.protocol.wire.frames import Damaged, frame, header, read_frames
from p2pspite.protocol.wire.statements import Hash
from p2pspite.storage import home
from p2pspite.system import files

VERSION = 1
SUFFIX = ".entrant"
_KIND = "entrant"


class Ticket(Shape, frozen=True):
    """An entrant's way back to a tournament, and the seed for its next deal.

    A seed is stored before its nonce is told, and replaced before its game signs anything.
    So a crash loses no deal, and no game is ever begun twice.
    """

    key: bytes
    seed: Hash
    code: str | None
    announce: bool
    addresses: Sequence[Address]  # the organiser's

    @property
    def nonce(self) -> bytes:
        return nonce_for(self.key, self.seed)

    def write(self, folder: Path) -> None:
        data = header(_KIND, VERSION) + frame(self)
        home.write_whole(ticket_path(folder, self.key), data, private=True)


def ticket_path(folder: Path, key: bytes) -> Path:
    """Beside the tournament's folder, which anyone may be given."""
    return folder.with_name(f"{folder.name}.{fingerprint(key)}{SUFFIX}")


def read_ticket(folder: Path, key: bytes) -> Ticket | None:
    """None if there is none. Raises SpiteError if it is damaged."""
    if not (path := ticket_path(folder, key)).exists():
        return None
    with suppress(OSError, Damaged, Malformed):
        for item, _ in read_frames(path.read_bytes(), _KIND, VERSION):
            return shaped(item, Ticket)
    raise SpiteError(f"{path} is damaged, and is made afresh.")


def forget_ticket(folder: Path, key: bytes) -> None:
    with suppress(OSError):
        files.remove(ticket_path(folder, key))
