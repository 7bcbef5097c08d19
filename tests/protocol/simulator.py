"""One seeded schedule of faults: delays, reordering, duplicates, cuts, crashes, votes, leaves."""

from collections import Counter

from p2pspite.protocol.acting import Act
from p2pspite.protocol.statements import Say
from tests.protocol.party import Party, small_rules
from tests.protocol.seeding import seeded_secrets

PRESETS = [
    {},
    {},
    {"completed_piles": "draw", "malice": False, "complete_at": 4},
    {"second_deck": {}, "deck": {"numbers": 5, "wild": 3}, "wild_needs_cover": False},
]


def simulate(seed):
    """Raises AssertionError if honest peers disagree, blame each other or fail to finish."""
    with seeded_secrets(seed):
        return _simulate(seed)


def _simulate(seed):
    size = 2 + seed % 4
    bots = ["bot"] if size < 5 and seed % 5 == 0 else []
    changes = {"deck": {"numbers": size + 2}, "turn_limit": 6} | PRESETS[seed // 4 % len(PRESETS)]
    party = Party(size, small_rules(**changes), seed, bots)
    rng, seen = party.rng, Counter(schedules=1)
    results = set()
    stormy = rng.choice([200, 600, 1500]) * size
    for _ in range(stormy):
        _one_event(party, seen)
        results |= {(p.ledger.position, p.ledger.table.result) for p in party.peers if p.final}
        if all(peer.final or not peer.seated for peer in party.peers):
            break
    _calm(party)
    stayed = [n for n, peer in enumerate(party.peers) if peer.seated]
    results |= {
        (peer.ledger.position, peer.ledger.table.result) for peer in party.peers if peer.final
    }
    assert not any(peer.cheats for peer in party.peers), "an honest peer was blamed"
    assert not party.malformed, "an honest message was refused"
    assert len(results) == 1, f"{len(results)} results"
    party.assert_one_result(stayed)
    assert party.audit(stayed[0]).finished
    table = party.peers[stayed[0]].ledger.table
    seen.update(table.gone.values())
    seen["vetoes"] = sum(s.kind is Say.VETO for s in party.peers[stayed[0]].loose())
    seen["rewinds"] = sum(item[0] == "rewind" for node in party.nodes for item in node.disk)
    return seen


def _one_event(party, seen):
    rng, size = party.rng, len(party.nodes)
    a, b = rng.sample(range(size), 2)
    node, roll = party.nodes[a], rng.random()
    if roll < 0.60:
        for _ in range(min(len(party.wire), size)):
            position = rng.randrange(len(party.wire))
            if rng.random() < 0.05:
                party.wire.append(party.wire[position])
            party.deliver(position)
    elif roll < 0.93:
        if rng.random() < 0.2:
            _decide_early(party, node)
        party.nudge(a)
        if rng.random() < 0.9:  # otherwise a crash may come between signing and sending
            party.flush(a)
    elif roll < 0.96:
        node.gossip.beat()
    elif roll < 0.98:
        if b not in node.gossip.links:
            party.connect(a, b)
    elif roll < 0.985:
        party.cut(a, b)
        seen["cuts"] += 1
    elif roll < 0.988:
        party.restart(a)
        seen["restarts"] += 1
    elif roll < 0.990:
        _grumble(party, rng.sample(range(size), rng.choice([1, 1, 2])))
    elif roll < 0.9995:
        node.peer.wanted_out = ()
    elif node.peer.ledger.table.dealer and not any(p.has_left or p.wish for p in party.peers):
        node.peer.leave()


def _decide_early(party, node):
    peer, step = node.peer, node.peer.ledger.step
    if isinstance(step, Act) and len(step.seats) > 1 and peer.may_play:
        for seat in set(step.seats) & set(peer.ledger.table.seats_of(peer.me)):
            peer.decide(seat, node.policy(peer.view(seat), party.rng))


def _grumble(party, unwanted):
    """Most peers would go on without these, who may well still be playing."""
    for index, peer in enumerate(party.peers):
        if index not in unwanted and party.rng.random() < 0.9:
            peer.wanted_out = tuple(sorted(unwanted))


def _calm(party):
    """All links heal. A peer whose leave missed its epoch is voted off like any drop-out."""
    for index, peer in enumerate(party.peers):
        peer.wanted_out = ()
        party.rejoin(index)
    party.run()
    for peer in party.peers:
        gone = (n for n, other in enumerate(party.peers) if other.has_left)
        peer.wanted_out = tuple(n for n in gone if n not in peer.pool.leaves)
    party.run()
