"""The records that dishonest players can make apart from the table, with their own keys alone."""

from harness.tournament.forging import party_at, unruly
from p2pspite.crypto.identity import Identity
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.keying import new_seed, nonce_for
from p2pspite.protocol.node import first_records
from p2pspite.protocol.wire.opening import Member, Opening


def fork(opening, identities, journals):
    """They play again from those journals, and vote the rest off. If they are too few, one leaves.

    Both are by peer, with None for an honest one.
    """
    party = party_at(unruly(opening), identities, journals)
    forgers = [peer for peer in party.peers if peer.identity]
    if 2 * len(forgers) > len(party.peers):
        for peer in forgers:
            peer.do(do.VoteByItself(True))
        party.wait(1000)
    else:
        closer = forgers[0].node._seat.closer
        closer.leave(closer.key_to_hand_over())
    return forgers[0]


def made_up(terms, players):
    """A game on those terms. A player is an identity, or the key of one who knows nothing of it."""
    identities = [each if isinstance(each, Identity) else None for each in players]
    keys = [getattr(each, "key", each) for each in players]
    journals = [first_records(new_seed()) for _ in players]
    members = [
        Member(key, "x", nonce_for(key, journal[0].seed))
        for key, journal in zip(keys, journals, strict=True)
    ]
    return fork(Opening.draw_up(terms, members), identities, journals)
