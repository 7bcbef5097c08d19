"""What `verify` says of one record, as JSON fields and in words."""

from pathlib import Path
from typing import Any, NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed, sentence
from p2pspite.crypto.identity import fingerprint
from p2pspite.protocol.records.audit import Audit
from p2pspite.protocol.wire.opening import lender_of
from p2pspite.protocol.wire.statements import Say
from p2pspite.rules import Result
from p2pspite.rules.moves import PASS
from p2pspite.session.table import UNCONFIRMED
from p2pspite.storage.lan_record import audit_file
from p2pspite.storage.local_record import is_local_record, read_local_record


class Verdict(NamedTuple):
    fields: dict[str, Any]
    lines: list[str]
    audit: Audit | None = None


def verdict_on(path: Path) -> Verdict:
    try:
        return _local(path) if is_local_record(path) else _lan(audit_file(path))
    except SpiteError as error:
        fields = {"valid": False, "error": str(error), "culprit": None}
        lines = [f"Not valid: {sentence(str(error))}", "This blames nobody. Get another copy."]
        return Verdict(fields | {"confirmed": False, "players": []}, lines)


def _lan(found: Audit) -> Verdict:
    opening, table, checked = found.opening, found.ledger.table, found.checked
    names, digest = [owner.name for owner in table.seats], found.ledger.position.parent.hex()
    players = [
        {
            "name": name,
            "fingerprint": fingerprint(opening.members[peer].key)
            if peer in found.signers
            else None,
            "signed": peer in found.signers,
        }
        | ({"lender": lender} if lender else {})
        for (peer, name, *_), lender in zip(table.seats, _lenders(found), strict=True)
    ]
    lines = [
        f"{opening.terms.table} ({opening.terms.rules.name} rules)",
        *(_seat_in_words(found, seat) for seat in range(len(names))),
        f"Checked {checked.total()} signatures in a chain of {found.ledger.head.height} entries,",
        f"{checked[Say.REVEAL]} game keys against their commitments, "
        f"{checked[Say.SHUFFLE]} shuffles and {checked[Say.SHARES]} card openings by their proofs,",
        "and every move against the rules, with its proof that no forced card was held back.",
        *(f"{c.accusation(opening)} Their signature proves it." for c in found.cheats.values()),
        *_about_the_copy(found),
    ]
    shared = {"confirmed": found.is_confirmed, "players": players}
    if cheat := found.fatal:
        error, culprit = cheat.accusation(opening), table.own_seat(cheat.culprit)
        fields = {"valid": False, "error": error, "culprit": culprit}
        return Verdict(fields | shared, [*lines, "Not valid."], found)
    result = table.result if found.is_finished else None
    outcome = _outcome(result, names)
    if result:
        outcome += " The result is confirmed." if found.is_confirmed else f" {UNCONFIRMED}"
    if absent := [
        opening.name_of(p) for p in range(len(opening.members)) if p not in found.signers
    ]:
        outcome += f" Nothing shows that {listed(absent)} played."
    cheats = {"cheats": sorted(map(table.own_seat, found.cheats))}
    lines += [outcome, f"Digest: {digest}"]
    return Verdict(_valid(result, digest) | cheats | shared, lines, found)


def _lenders(found: Audit) -> list[str]:
    seats = found.ledger.table.seats
    return [lender_of(found.opening.members, seats, seat) for seat in seats]


def _seat_in_words(found: Audit, seat: int) -> str:
    opening, (peer, name, bot, _) = found.opening, found.ledger.table.seats[seat]
    if peer not in found.signers:
        return f"  p{seat + 1} {name}, never signed"
    key = fingerprint(opening.members[peer].key)
    who = f"a bot run by {opening.name_of(peer)}" if bot else f"key {key}"
    if lender := _lenders(found)[seat]:
        who = f"on {lender}'s machine"
    is_removed = found.ledger.table.gone.get(peer) == "removed"
    fate = ", left behind" if is_removed else ", left" if peer in found.leavers else ""
    game, stacks = found.ledger.table.game, opening.stacks_at(found.ledger.table.seats)
    if game.rules.partners and found.ledger.table.is_seated:
        who += f", partner of p{game.partner_of(seat) + 1}"
    who += f", with a stack of {stacks[seat]}" if stacks else ""
    return f"  p{seat + 1} {name}, {who}{fate}"


def _about_the_copy(found: Audit) -> list[str]:
    """A seal says whose word it is that no proof has been left out."""
    if not found.is_whole:
        return ["The file stops part-way. Another player may have the whole record."]
    if found.sealed_by is not None:
        return [f"This copy was sealed by {found.opening.name_of(found.sealed_by)}."]
    return ["No player has sealed this copy, so it may leave out the proof of a cheat."]


def _local(path: Path) -> Verdict:
    record = read_local_record(path)
    result, moves = record.game().result, sum(move is not PASS for move in record.moves)
    players = [{"name": name, "fingerprint": None, "signed": False} for name in record.names]
    lines = [
        f"Checked {moves} moves against the {record.rules.name} rules.",
        "The game was played on one machine, so nobody signed it and it proves nothing to others.",
        _outcome(result, list(record.names)),
    ]
    return Verdict(_valid(result, None) | {"confirmed": False, "players": players}, lines)


def _valid(result: Result | None, digest: str | None) -> dict[str, Any]:
    winner, reason = result or (None, None)
    finished = result is not None
    return {
        "valid": True,
        "finished": finished,
        "winner": winner,
        "winners": list(result.winners if result else ()),
        "reason": reason,
        "digest": digest,
    }


def _outcome(result: Result | None, names: list[str]) -> str:
    if result is None:
        return "Valid as far as it goes. The game is unfinished."
    winner = listed([names[seat] for seat in result.winners]) or "Nobody"
    return f"Valid. {winner} won ({result.reason})."
