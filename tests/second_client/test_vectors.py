"""The client against the bytes in docs/protocol/vectors.md."""

import json
import re
from pathlib import Path

import msgpack

from harness.crypto.second_client import G, encode, total
from harness.second_client.cards import commitment, seat_order
from harness.second_client.identity import Identity, fingerprint
from harness.second_client.lobby import nonce
from harness.second_client.log import Log
from harness.second_client.table_code import N, TableCode

PAGE = (Path(__file__).parents[2] / "docs/protocol/vectors.md").read_text(encoding="utf-8")
VECTORS = {
    name: "".join(value.split())
    for name, value in re.findall(r"^(\w[\w' ]*) =( \S+$|(?:\n  \w+)+)", PAGE, re.MULTILINE)
}
A, B = Identity(b"\1" * 32), Identity(b"\2" * 32)
TRANSCRIPT = B.key + A.key + b"\3" * 32 + b"\4" * 32


def vector(name):
    return bytes.fromhex(VECTORS[name])


def test_identities():
    assert (A.key, B.key) == (vector("a's key"), vector("b's key"))
    assert fingerprint(A.key) == VECTORS["a's fingerprint"]
    assert B.sign(b"link", TRANSCRIPT) == vector("b's signature in proof")


def test_a_table_code():
    code = TableCode("Blue Fox", 5)
    answer = b"B" + total([7, code.w], [G, N])
    assert (code.offer, answer) == (vector("dialler's offer"), vector("listener's offer"))
    confirmations = [vector("dialler's confirmation"), vector("listener's confirmation")]
    assert code.confirmations(TRANSCRIPT, answer) == confirmations


def test_the_opening():
    rules = json.loads(PAGE.split("```json")[1].split("```")[0])
    terms = {"table": "t", "rules": rules, "pace": 1000, "patience": 120_000, "hints": True}
    members = [
        {"key": A.key, "nickname": "a", "nonce": nonce(A.key, b"\7" * 32), "bots": []},
        {"key": B.key, "nickname": "b", "nonce": nonce(B.key, b"\x08" * 32), "bots": []},
    ]
    assert msgpack.packb([3, terms, members]) == vector("opening")


def test_the_start_of_a_game():
    a, b = logs = [Log(None, identity, vector("opening")) for identity in (A, B)]
    assert a.game_id == vector("game id")
    assert msgpack.packb(a.status()) == vector("a's first status")

    agrees = [log.sign("agree", None) for log in logs]
    assert (agrees[0].raw, agrees[0].id) == (vector("a's agree"), vector("its id"))
    a.append(agrees)
    b.append(agrees)
    assert a.head == vector("head 1")

    keys, seeds = [total([x], [G]) for x in (11, 12)], [b"\7" * 32, b"\x08" * 32]
    commits = [
        log.sign("commit", commitment(log.game_id, log.keys[n], keys[n], seeds[n]))
        for n, log in enumerate(logs)
    ]
    assert (keys[0], commits[0].raw) == (vector("a's game key"), vector("a's commit"))
    a.append(commits)
    assert (a.head, a.context()) == (vector("head 2"), vector("a's context for reveal"))
    assert ",".join("ab"[peer] for peer in seat_order(seeds)) == VECTORS["seat order"]

    assert a.sign("vote", [1, 0, [1], [1]]).raw == vector("a's vote")
    assert a.sign("leave", [encode(11), [], []]).raw == vector("a's leave")
