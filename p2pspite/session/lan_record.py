"""Opening the record of a LAN game, to check it or to step through it."""

from collections.abc import Callable
from pathlib import Path

from p2pspite.protocol.acting import Act
from p2pspite.protocol.audit import Audit, audit, read_opening
from p2pspite.protocol.frames import Damaged
from p2pspite.protocol.ledger import Ledger
from p2pspite.protocol.record import MAX_SIZE
from p2pspite.rules import Game
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.public import with_faces
from p2pspite.session.base import UNCONFIRMED, Ending
from p2pspite.session.replay import Frame, Replay
from p2pspite.text import listed

_FIRST_FRAME = 16 * 1024


def audit_file(path: Path, after_entry: Callable[[Ledger], None] | None = None) -> Audit:
    data = _read(path, MAX_SIZE + 1)
    if len(data) > MAX_SIZE:
        raise Damaged(f"it is larger than {MAX_SIZE // 2**20} MB, which no record is")
    return audit(data, after_entry=after_entry)


def game_of(path: Path) -> bytes | None:
    """The id of the game, if the file starts as a LAN record does."""
    try:
        return read_opening(_read(path, _FIRST_FRAME)).game_id
    except Damaged:
        return None


def summarize_lan_record(path: Path) -> str:
    """Who played, read from the opening alone."""
    opening = read_opening(_read(path, _FIRST_FRAME))
    return f"{listed([s.name for s in opening.sitters])} ({opening.terms.rules.name}, LAN)"


def replay_lan_record(path: Path) -> Replay:
    positions: list[tuple[Game, list[Note]]] = []
    told = 0

    def keep(ledger: Ledger) -> None:
        nonlocal told
        history = ledger.table.history
        if len(history) > told and (ledger.step is None or isinstance(ledger.step, Act)):
            positions.append((ledger.table.game.copy(), history[told:]))
            told = len(history)

    try:
        found = audit_file(path, keep)
    except Damaged as error:
        raise Damaged(f"Cannot open {path}: {error}.") from None
    if not positions:
        raise Damaged(f"The game in {path} ended before its deal, so there is nothing to replay.")
    table, faces = found.ledger.table, _opened(found)
    frames = []
    for game, notes in positions:
        game.replace_hidden(lambda pile: with_faces(pile, faces))
        events = [event for note in notes for event in narrate([note], note.seat, faces)]
        frames.append(Frame(game, tuple(events)))
    return Replay(tuple(sitter.name for sitter in table.sitters), tuple(frames), _ending(found))


def _opened(found: Audit) -> dict[int, int]:
    """Every face that play opened, and those that the revealed keys open."""
    table = found.ledger.table
    if table.dealer is None:
        return table.faces
    peeked = {card: table.dealer.peek(card, found.secrets) for card in table.dealer.ciphers}
    return {card: face for card, face in peeked.items() if face} | table.faces


def _ending(found: Audit) -> Ending | None:
    ledger, table = found.ledger, found.ledger.table
    digest = ledger.position.parent.hex()
    if cheat := found.fatal:
        words = cheat.accusation(ledger.opening)
        return Ending(None, "cheat", words, digest, table.own_seat(cheat.culprit))
    if found.is_finished and table.result:
        words = "" if found.is_confirmed else UNCONFIRMED
        return Ending(*table.result, words, digest, confirmed=found.is_confirmed)
    return None


def _read(path: Path, most: int) -> bytes:
    if not path.is_file():
        raise Damaged("it is not a file" if path.exists() else "there is no such file")
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise Damaged(f"it cannot be read ({error.strerror})") from None
