"""Sitting down, from docs/protocol/lobby.md."""

import msgpack

from harness.crypto.second_client import digest

VERSION = 3
TERMS = {"table", "rules", "pace", "patience", "hints"}
MEMBER = {"key", "nickname", "nonce", "bots"}


def nonce(identity_key, seed):
    return digest(b"nonce", identity_key, seed)[:16]


def sit_down(link, identity, nickname, seed):
    """The bytes of an opening that is safe to sign at once."""
    me = {"key": identity.key, "nickname": nickname, "nonce": nonce(identity.key, seed), "bots": []}
    link.send("sit", nickname, me["nonce"], False, False)
    offered = None
    for message in link.messages():
        match message:
            case ["offer", terms, members, capacity, *_]:
                # Any other table would need the wait of 5 seconds.
                assert capacity == 2
                assert offered is None or offered[:2] == [VERSION, terms]
                offered = [VERSION, terms, members]
                if me not in members:
                    link.send("sit", nickname, me["nonce"], False, False)
            case ["start", opening, _]:
                assert msgpack.unpackb(opening) == offered
                _check(*offered[1:], me, link.their_key)
                return opening
            case ["out", words]:
                raise ConnectionError(words)
    raise AssertionError


def _check(terms, members, me, host_key):
    assert terms.keys() - {"seats"} == TERMS and terms.get("seats", 2) == 2
    assert terms["pace"] == 0
    assert all(member.keys() == MEMBER and not member["bots"] for member in members)
    assert sorted(member["key"] for member in members) == sorted([host_key, me["key"]])
    assert me in members
