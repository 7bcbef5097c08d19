"""A game's record, and its audit. It holds only what every peer has seen."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from p2pspite.packing import Malformed, several, typed
from p2pspite.protocol.evidence import MAX_PARTS, judge
from p2pspite.protocol.frames import Damaged, frame, header, read_frames
from p2pspite.protocol.ledger import Ledger
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.replica import Replica, belongs_aside, is_final
from p2pspite.protocol.statements import Cheat, Say, read
from p2pspite.rules.ruleset import MAX_SEATS

VERSION = 1
MAX_SIZE = 64 * 1024 * 1024


def make_record(replica: Replica) -> bytes:
    ledger = replica.ledger
    closing = (*replica.pool.of_kind(Say.RESULT), *replica.pool.of_kind(Say.KEY))
    proofs = [list(cheat.proof) for cheat in replica.cheats.values()]
    items = [
        ["opening", replica.opening.data],
        *(["entry", [statement.data for statement in entry]] for entry in ledger.entries),
        # A proof made on a branch that the table has since left can no longer be judged.
        *(["proof", proof] for proof in proofs if judge(ledger, proof)),
        *(["closing", statement.data] for statement in closing),
        ["end", None],
    ]
    return header("record", VERSION) + b"".join(map(frame, items))


@dataclass
class Audit:
    ledger: Ledger
    cheats: dict[int, Cheat] = field(default_factory=dict)
    countersigners: set[int] = field(default_factory=set)
    secrets: dict[int, int] = field(default_factory=dict)
    checked: Counter[Say] = field(default_factory=Counter)
    whole: bool = False  # False for a record that is cut off

    @property
    def finished(self) -> bool:
        return self.whole and is_final(self.ledger, self.countersigners)

    @property
    def fatal(self) -> Cheat | None:
        """The cheat that stopped the game, as against one that the rest played on after."""
        members = () if self.finished else self.ledger.table.members
        return next((cheat for peer, cheat in self.cheats.items() if peer in members), None)


def audit(data: bytes, *, after_entry: Callable[[Ledger], None] | None = None) -> Audit:
    """Run the whole log again. Raises Damaged for a fault that no signature pins on anyone."""
    for _ in read_frames(data, "record", VERSION):
        pass  # damage anywhere is found before the slow part, with no frame kept in memory
    items = (item for item, _ in read_frames(data, "record", VERSION))
    try:
        match next(items, None):
            case ["opening", bytes(opening)]:
                found = Audit(Ledger(Opening(opening)))
            case _:
                raise Malformed("no opening")
        try:
            for item in items:
                _take(found, item)
                if after_entry and item[0] == "entry":
                    after_entry(found.ledger)
        except Cheat as cheat:
            found.cheats = {cheat.culprit: cheat} | found.cheats
    except Malformed as fault:
        raise Damaged(f"the record has {fault}") from None
    if found.whole and not data.endswith(frame(["end", None])):
        raise Damaged("the record has bytes after its end")
    return found


def _take(found: Audit, item: list[Any]) -> None:
    ledger = found.ledger
    match item:
        case _ if found.whole:
            raise Malformed("bytes after its end")
        case ["entry", parts]:
            entry = [read(ledger.opening, typed(part, bytes)) for part in several(parts, MAX_SEATS)]
            ledger.append(entry)
            found.checked.update(statement.kind for statement in entry)
        case ["proof", parts]:
            cheat = judge(ledger, [typed(part, bytes) for part in several(parts, MAX_PARTS)])
            if cheat is None or cheat.culprit in found.cheats:
                raise Malformed("an accusation that proves nothing new")
            found.cheats[cheat.culprit] = cheat
        case ["closing", bytes(data)]:
            statement = read(ledger.opening, data)
            seen = found.countersigners if statement.kind is Say.RESULT else found.secrets
            if ledger.step or statement.author in seen or not belongs_aside(ledger, statement):
                raise Malformed("a countersignature or key that does not fit the game")
            if statement.kind is Say.RESULT:
                found.countersigners.add(statement.author)
            elif secret := ledger.surrendered_secret(statement):
                found.secrets[statement.author] = secret
        case ["end", None]:
            found.whole = True
        case _:
            raise Malformed("an unknown part")
