"""`p2pspite verify`."""

import argparse
import json
from pathlib import Path
from typing import Any

from p2pspite.crypto.identity import fingerprint
from p2pspite.errors import SpiteError
from p2pspite.protocol.record import Audit
from p2pspite.protocol.statements import Say
from p2pspite.rules import Result
from p2pspite.rules.moves import PASS
from p2pspite.session.lan_record import audit_file
from p2pspite.session.local_record import is_local_record, read_local_record
from p2pspite.text import sentence

Report = tuple[dict[str, Any], list[str]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a game's record")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    try:
        is_local = is_local_record(args.file)
        fields, lines = _local(args.file) if is_local else _lan(audit_file(args.file))
    except SpiteError as error:
        fields = {"valid": False, "error": str(error), "culprit": None}
        lines = [f"Not valid: {sentence(str(error))}", "This blames nobody. Get another copy."]
    print(json.dumps(fields) if args.json else "\n".join(lines))
    return 0 if fields["valid"] else 1


def _lan(found: Audit) -> Report:
    opening, table, checked = found.ledger.opening, found.ledger.table, found.checked
    names, digest = [sitter.name for sitter in table.sitters], found.ledger.position.parent.hex()
    lines = [f"{opening.terms.table} ({opening.terms.rules.name} rules)"]
    for seat, (peer, name, bot) in enumerate(table.sitters, 1):
        key = fingerprint(opening.members[peer].key)
        who = f"a bot run by {opening.name_of(peer)}" if bot else f"key {key}"
        fate = {"left": ", left", "removed": ", voted off"}.get(table.gone.get(peer, ""), "")
        lines.append(f"  p{seat} {name}, {who}{fate}")
    lines += [
        f"Checked {checked.total()} signatures in a chain of {len(found.ledger.entries)} entries,",
        f"{checked[Say.REVEAL]} game keys against their commitments, "
        f"{checked[Say.SHUFFLE]} shuffles and {checked[Say.SHARES]} card openings by their proofs,",
        "and every move against the rules, with its proof that no forced card was held back.",
        *(
            f"{cheat.accusation(opening)} Their signature proves it."
            for cheat in found.cheats.values()
        ),
    ]
    if cheat := found.fatal:
        error, culprit = cheat.accusation(opening), table.own_seat(cheat.culprit)
        return {"valid": False, "error": error, "culprit": culprit}, [*lines, "Not valid."]
    result = table.result if found.finished else None
    fields = _valid(result, digest) | {"cheats": sorted(map(table.own_seat, found.cheats))}
    if not found.whole:
        lines.append("The file stops part-way. Another player may have the whole record.")
    return fields, [*lines, _verdict(result, names), f"Digest: {digest}"]


def _local(path: Path) -> Report:
    record = read_local_record(path)
    result, moves = record.game().result, sum(move is not PASS for move in record.moves)
    return _valid(result, None), [
        f"Checked {moves} moves against the {record.rules.name} rules.",
        "The game was played on one machine, so nobody signed it and it proves nothing to others.",
        _verdict(result, list(record.names)),
    ]


def _valid(result: Result | None, digest: str | None) -> dict[str, Any]:
    winner, reason = result or (None, None)
    finished = result is not None
    return {
        "valid": True,
        "finished": finished,
        "winner": winner,
        "reason": reason,
        "digest": digest,
    }


def _verdict(result: Result | None, names: list[str]) -> str:
    if result is None:
        return "Valid as far as it goes. The game is unfinished."
    winner = "Nobody" if result.winner is None else names[result.winner]
    return f"Valid. {winner} won ({result.reason})."
