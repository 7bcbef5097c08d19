"""A recorded game as a row of positions to step through."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_CHAT, clean, folded, listed
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.records.audit import Audit
from p2pspite.protocol.wire.frames import Damaged
from p2pspite.rules import Event, Game, Reason
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.moves import PASS
from p2pspite.rules.public import with_faces
from p2pspite.session.table import Ending
from p2pspite.storage.identities import own_keys
from p2pspite.storage.lan_record import audit_file
from p2pspite.storage.local_record import LocalRecord, is_local_record, read_local_record, take_step
from p2pspite.storage.saved_game import saved_games

SHOWS_A_HAND = "That would show a bot's hand. Finish the game first, or forget it."

_MOST_NAMED = 10


@dataclass(frozen=True)
class Frame:
    game: Game  # a card that the record does not open has no face
    events: tuple[Event, ...]  # what led here from the frame before


@dataclass(frozen=True)
class Replay:
    """A recorded game as a row of positions."""

    names: tuple[str, ...]  # in seat order
    frames: tuple[Frame, ...]  # the deal, then one for each move but `pass`
    ending: Ending | None  # None if the game is unfinished
    own_seat: int = 0  # of whoever looks at it, if they played
    bots: tuple[str | None, ...] = ()  # by seat, where the record names them
    can_go_on: bool = False  # it is a game against bots that is saved, and unfinished
    is_own: bool = False  # whoever looks at it has played it, and no bot mostly did for them

    def seats_of(self, player: str) -> list[int]:
        wanted = folded(player, MAX_CHAT)
        return [seat for seat, name in enumerate(self.names) if folded(name, MAX_CHAT) == wanted]


def nobody_called(player: str, names: Iterable[str]) -> UsageError:
    known = listed([f"`{name}`" for name in dict.fromkeys(names)][:_MOST_NAMED], "or")
    return UsageError(f"Nobody called `{clean(player)}` played. Give --player {known}.")


def replay_of(path: Path) -> Replay:
    if is_local_record(path):
        replay = replay_local_record(read_local_record(path))
        is_saved = not replay.ending and any(path.samefile(each.path) for each in saved_games())
        return replace(replay, can_go_on=is_saved)
    return replay_lan_record(path)


def replay_local_record(record: LocalRecord) -> Replay:
    game = record.deal()
    frames = [Frame(game.copy(), ())]
    for step in record.steps():
        notes: list[Note] = []
        game.notes = notes
        take_step(game, step)
        if step is not PASS:
            # Every card is open here, so each note is told as its own seat heard it.
            events = [event for note in notes for event in narrate([note], note.seat)]
            frames.append(Frame(game.copy(), tuple(events)))
    ending = game.result and Ending.of(game.result)
    is_own = bool(record.people) and not (record.autoplayed and record.outcome().stand_in)
    return Replay(tuple(record.names), tuple(frames), ending, 0, tuple(record.bots), is_own=is_own)


def replay_lan_record(path: Path) -> Replay:
    positions: list[tuple[Game, list[Note]]] = []
    told = 0

    def keep(ledger: Ledger) -> None:
        nonlocal told
        history = ledger.table.history
        if len(history) > told and (ledger.step is None or isinstance(ledger.step, Act)):
            positions.append((ledger.table.game.copy(), history[told:]))
            told = len(history)

    found = audited(path, keep)
    if not positions:
        raise Damaged(f"The game in {path} ended before its deal, so there is nothing to replay.")
    table, faces = found.ledger.table, opened_faces(found)
    frames = []
    for game, notes in positions:
        game.replace_hidden(lambda pile: with_faces(pile, faces))
        events = [event for note in notes for event in narrate([note], note.seat, faces)]
        frames.append(Frame(game, tuple(events)))
    keys = [member.key for member in found.opening.members]
    own = [table.own_seat(keys.index(key)) for key in own_keys() if key in keys]
    names = tuple(owner.name for owner in table.seats)
    bots = tuple(owner.bot for owner in table.seats)
    is_own = bool(own) and own[0] not in found.stand_ins
    return Replay(names, tuple(frames), _ending(found), own[0] if own else 0, bots, is_own=is_own)


def audited(path: Path, after_entry: Callable[[Ledger], None]) -> Audit:
    try:
        return audit_file(path, after_entry)
    except Damaged as error:
        raise Damaged(f"Cannot open {path}: {error}.") from None


def opened_faces(found: Audit) -> dict[int, int]:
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
        return Ending(None, Reason.CHEAT, words, digest, table.own_seat(cheat.culprit))
    if found.is_finished and table.result:
        return Ending.signed(table.result, digest, found.is_confirmed)
    return None
