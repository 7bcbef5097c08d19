"""The specification's test vectors and grammar are what the product makes and takes."""

import json
import re
from dataclasses import replace
from pathlib import Path
from unittest import mock

import spake2

from harness.protocol.cheating import forge_leave, forge_vote, settle
from harness.protocol.party import Party, Peer
from p2pspite import Move, load_rules
from p2pspite.crypto.group import digest, encode_scalar, public_key
from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.net.table_code import CodeExchange, plain_code
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.keying import nonce_for
from p2pspite.protocol.log.step import Slot
from p2pspite.protocol.wire.journalled import NewSecret
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.protocol.wire.statements import Say
from p2pspite.rules.schema import rules_to_send

PAGES = Path(__file__).parents[2] / "docs/protocol"
RULES = replace(load_rules(), reshuffle_limit=0)


def code_exchange(transcript):
    sides = []
    for side, scalar in (("SPAKE2_A", 5), ("SPAKE2_B", 7)):
        make = getattr(spake2, side)

        def fixed(*given, make=make, scalar=scalar, **named):
            return make(*given, entropy_f=scalar.to_bytes, **named)

        with mock.patch.object(spake2, side, fixed):
            sides.append(CodeExchange(plain_code("Blue Fox"), transcript, dialling=scalar == 5))
    ours, theirs = sides[0].confirmations(sides[1].offer)
    return {
        "dialler's offer": sides[0].offer,
        "listener's offer": sides[1].offer,
        "dialler's confirmation": ours,
        "listener's confirmation": theirs,
    }


def vectors():
    a, b = identities = [Identity(bytes([n]) * 32) for n in (1, 2)]
    transcript = b.key + a.key + b"\3" * 32 + b"\4" * 32
    members = [
        Member(each.key, name, nonce_for(each.key, bytes([7 + n]) * 32))
        for n, (name, each) in enumerate(zip("ab", identities, strict=True))
    ]
    party = Party(2)
    party.isolate(0)
    party.opening = opening = Opening.draw_up(Terms("t", RULES, pace=1, patience=120), members)
    party.peers = [
        Peer(opening, each, n, [NewSecret(0, encode_scalar(11 + n), bytes([7 + n]) * 32)])
        for n, each in enumerate(identities)
    ]
    party.connect(0, 1)
    party.run(lambda: party.peers[0].ledger.step.kind is Say.SHUFFLE)
    settle(party)
    peer = party.peers[0]
    agreed, committed, _ = peer.ledger.head.since(0)
    fresh = Peer(opening, a, 0, peer.disk[:1])
    fresh.do(do.LinkUp(1))
    reveal_step = type(peer.ledger)(opening, committed).step
    made = {
        "a's key": a.key,
        "b's key": b.key,
        "b's signature in proof": b.sign("link", transcript),
        **code_exchange(transcript),
        "a's nonce": members[0].nonce,
        "opening": opening.data,
        "game id": digest("game", opening.data),
        "a's first status": fresh.outbox[0].data,
        "a's agree": agreed.entry[0].data,
        "its id": agreed.entry[0].id,
        "head 1": agreed.hash,
        "a's game key": public_key(11),
        "a's commit": committed.entry[0].data,
        "head 2": committed.hash,
        "a's context for reveal": reveal_step.context(Slot(0)),
        "a's vote": forge_vote(peer, [1], position=committed.position),
        "a's leave": forge_leave(peer, position=committed.position),
    }
    return {name: value.hex() for name, value in made.items()} | {
        "a's fingerprint": fingerprint(a.key),
        "seat order": ",".join(owner.name for owner in peer.ledger.table.seats),
    }


def test_the_vectors():
    page = (PAGES / "vectors.md").read_text("utf-8")
    found = re.findall(r"^(\S[^\n=]*) =((?:\s+\S+\n)(?:  \S+\n)*)", page, re.MULTILINE)
    assert {name: "".join(value.split()) for name, value in found} == vectors()
    assert json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1]) == rules_to_send(RULES)


def test_each_form_in_the_grammar_is_a_move_in_its_one_spelling():
    grammar = re.search(r"^move +=(.*?)^source", (PAGES / "log.md").read_text("utf-8"), re.M | re.S)
    parts = {"source": "up", "build": "b12", "card": "13", "store": "s6", "seat": "p6"}
    kinds = set()
    for form in grammar[1].split("|"):
        pieces = re.findall(r'"([^"]*)"|(\w+)', form.split("   ")[0])
        text = "".join(literal or parts[name] for literal, name in pieces)
        assert str(Move.parse(text)) == text
        kinds.add(text.split()[text.startswith("spite")])
    spites = {str(card) for card in load_rules().faces if card.is_spite}
    assert kinds == {"play", "wild", "store", "show", "malice", *spites}
