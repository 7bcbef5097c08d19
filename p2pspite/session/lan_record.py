"""Opening the record of a LAN game, to check it or to step through it."""

from collections.abc import Callable
from pathlib import Path

from p2pspite.protocol.acting import Act
from p2pspite.protocol.frames import Damaged, read_frames
from p2pspite.protocol.ledger import Ledger
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.record import MAX_SIZE, VERSION, Audit, audit
from p2pspite.rules import Game
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.public import with_faces
from p2pspite.session.base import Ending
from p2pspite.session.replay import Frame, Replay
from p2pspite.text import listed

_FIRST_FRAME = 16 * 1024


def audit_file(path: Path, after_entry: Callable[[Ledger], None] | None = None) -> Audit:
    data = _read(path, MAX_SIZE + 1)
    if len(data) > MAX_SIZE:
        raise Damaged(f"it is larger than {MAX_SIZE // 2**20} MB, which no record is")
    return audit(data, after_entry=after_entry)


def summarize_lan_record(path: Path) -> str:
    """Who played, read from the opening alone."""
    match next(read_frames(_read(path, _FIRST_FRAME), "record", VERSION), None):
        case (["opening", bytes(data)], _):
            opening = Opening(data)
            return f"{listed([s.name for s in opening.sitters])} ({opening.terms.rules.name}, LAN)"
    raise Damaged("the record has no opening")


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
    if found.finished and table.result:
        return Ending(table.result.winner, table.result.reason, digest=digest)
    return None


def _read(path: Path, most: int) -> bytes:
    if not path.is_file():
        raise Damaged("it is not a file" if path.exists() else "there is no such file")
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise Damaged(f"it cannot be read ({error.strerror})") from None
