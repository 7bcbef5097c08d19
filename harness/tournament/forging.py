"""A tournament's table with no network, and the records that rule-breakers can make of it."""

import asyncio
from dataclasses import replace
from itertools import combinations

from harness.protocol.party import Party, Peer, small_rules
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.log.keying import new_seed, nonce_for
from p2pspite.protocol.node import first_records
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.tournament.log.entries import (
    NO_PARENT,
    Charter,
    Dealt,
    Fixture,
    Paired,
    Request,
    SignedEntry,
)
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.results.store import TournamentStore

DECISIVE = small_rules(deck={"numbers": 6}, turn_limit=60)
TABLE = Fixture(1, 0)


def unruly(opening):
    """The same game, to a program that takes no notice of the organiser."""
    copy = Opening(opening.data)
    copy.terms = replace(copy.terms, tournament=b"")
    return copy


def party_at(opening, identities, disks):
    """Those with None for an identity are not there."""
    party = Party(2)
    party.opening, party.identities, party.wire = opening, identities, []
    party.peers = [
        Peer(opening, who, n, list(disk) if who else None)
        for n, (who, disk) in enumerate(zip(identities, disks, strict=True))
    ]
    for two in combinations([n for n, who in enumerate(identities) if who], 2):
        party.connect(*two)
    return party


def game_among(terms, *identities):
    disks = [first_records(new_seed()) for _ in identities]
    members = [
        Member(who.key, "x", nonce_for(who.key, disk[0].seed))
        for who, disk in zip(identities, disks, strict=True)
    ]
    party = party_at(Opening.draw_up(terms, members), list(identities), disks)
    party.run()
    return party.peers[0].record()


class Desk:
    """An organiser's store, signed by hand. Entrants are numbered as they are named."""

    def __init__(self, folder, names="abc", *, rounds=1, size=3, plays_off=True):
        self.signer, self.identities = Identity(), [Identity() for _ in names]
        terms = Terms("cup", DECISIVE, pace=0, patience=60).to_wire()
        key = self.signer.key
        charter = Charter(key, key, bytes(32), terms, 3, rounds, size, plays_off)
        self.log = TournamentLog(SignedEntry.by(self.signer, NO_PARENT, charter))
        self.store = TournamentStore(self.log, folder / "cup")
        for who, name in zip(self.identities, names, strict=True):
            self.sign(Request.by(who, self.log.id, name, False, True, 0))

    def sign(self, entry):
        self.store.post(SignedEntry.by(self.signer, self.log.hashes[-1], entry))
        assert not self.log.offence

    def deal(self):
        """Among all who are expected at the one table. Gives its opening, and their journals."""
        if not self.log.rounds:
            self.sign(Paired((tuple(range(len(self.identities))),), None))
        lines = [self.log.entrants[number] for number in self.log.expected_at(TABLE)]
        disks = [first_records(new_seed()) for _ in lines]
        members = [
            line.as_member(nonce_for(line.key, disk[0].seed))
            for line, disk in zip(lines, disks, strict=True)
        ]
        self.sign(Dealt(TABLE, Opening.draw_up(self.log.terms_of(TABLE), members).data))
        return self.log.deal_at(TABLE), disks

    def result_with(self, *records):
        """In a fresh store, so that the same records can be tried in another order."""
        store = TournamentStore(self.log, self.store.folder)
        for record in records:
            asyncio.run(store.add_record(record))
        return store.results.get(TABLE)


def winner_of(peer):
    table = peer.ledger.table
    return table.seats[table.result.winner].peer


def without(party, victim):
    """The rest vote that one off, and play to the end. Gives one of them."""
    rest = [peer for peer in party.peers if peer.me != victim]
    party.vote([peer.me for peer in rest], [victim])
    party.run()
    assert rest[0].is_over
    return rest[0]
