"""The choice of the best head, on trees that are built by hand."""

from harness.protocol.cheating import forge
from harness.protocol.party import Party
from p2pspite.protocol.log.heads import Head, hash_after
from p2pspite.protocol.replica.best import Best
from p2pspite.protocol.wire.statements import Position, Say, read


def after(party, head, round, members, kind=Say.RESTART):
    signed = (forge(party.peers[member], kind, round, 0, head.position) for member in members)
    entry = tuple(read(party.opening, data) for data in signed)
    hashed = hash_after(head.hash, (statement.id for statement in entry))
    return Head(Position(round, head.height + 1, hashed), head, entry, members, False)


def test_three_branches_cannot_send_a_peer_round_in_a_circle():
    party = Party(5)
    replica = party.peers[2].replica
    root = replica.best
    table = after(party, root, 1, (0, 1, 2))
    dropped = after(party, after(party, root, 1, (2, 3, 4)), 1, (2, 3, 4), Say.REVEAL)
    without_it = after(party, after(party, root, 1, (0, 3, 4)), 3, (3, 4))
    best, visited = Best(root, replica.claims, replica.dropouts, (), me=2), []
    for tip in [table, dropped, without_it] * 5:
        best.consider([tip])
        if best.head not in visited[-1:]:
            visited.append(best.head)
    assert visited == [table, dropped, without_it] * 2
