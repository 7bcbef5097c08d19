"""Peers at one table, in memory, joined by links that a test controls."""

import random
from itertools import combinations

from p2pspite.crypto.identity import Identity
from p2pspite.packing import Malformed, pack, unpack
from p2pspite.protocol.acting import Act
from p2pspite.protocol.gossip import Gossip
from p2pspite.protocol.opening import Member, Opening, Terms
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.record import audit, make_record
from p2pspite.rules import Kind
from p2pspite.rules.rulefile import extend

NAMES = ["north", "east", "south", "west", "centre", "corner"]


def small_rules(**changes):
    """Every mechanism of `boxed`, with so few cards that a game takes a fraction of a second."""
    return extend(
        {
            "complete_at": 5,
            "stack_size": 2,
            "opening_hand": 2,
            "hand_size": 3,
            "store_piles": 2,
            "wild_never": [1, 2, 5],
            "turn_limit": 4,
            "deck": {"numbers": 3},
            "second_deck": {"numbers": 1, "stop": 1},
            **changes,
        }
    )


def opening_for(identities, rules=None, bots=()):
    members = [
        Member(identity.key, NAMES[n], bytes([n]) * 16, tuple(bots) if n == 0 else ())
        for n, identity in enumerate(identities)
    ]
    return Opening.draw_up(Terms("test", rules or small_rules(), 0, 60, True), members)


def eager(view, rng):
    """Builds when it can, so that games are short; sometimes plays a Spite."""
    building = [move for move in view.legal if move.kind in (Kind.PLAY, Kind.WILD)]
    return rng.choice(building or view.legal)


class Node:
    def __init__(self, peer):
        self.gossip = Gossip(peer)
        self.disk = []
        self.policy = eager

    @property
    def peer(self):
        return self.gossip.peer


class Party:
    def __init__(self, size, rules=None, seed=0, bots=(), kinds=None):
        """`kinds` gives a Peer subclass for any peer that is to behave differently."""
        self.rng = random.Random(seed)
        self.identities = [Identity(self.rng.randbytes(32)) for _ in range(size)]
        self.opening = opening_for(self.identities, rules, bots)
        self.nodes = [
            Node((kinds or {}).get(n, Peer)(self.opening, identity))
            for n, identity in enumerate(self.identities)
        ]
        self.wire = []  # (sender, receiver, bytes), in flight
        self.malformed = 0
        self.sent = []  # all that was ever sent
        self.tamper = lambda sender, receiver, message: message
        for a, b in combinations(range(size), 2):
            self.connect(a, b)

    @property
    def peers(self):
        return [node.peer for node in self.nodes]

    def connect(self, a, b):
        self.nodes[a].gossip.link_up(b)
        self.nodes[b].gossip.link_up(a)

    def cut(self, a, b):
        self.wire = [item for item in self.wire if {item[0], item[1]} != {a, b}]
        self.nodes[a].gossip.link_down(b)
        self.nodes[b].gossip.link_down(a)

    def isolate(self, peer):
        for other in sorted(self.nodes[peer].gossip.links):
            self.cut(peer, other)

    def rejoin(self, peer):
        for other in range(len(self.nodes)):
            if other != peer and other not in self.nodes[peer].gossip.links:
                self.connect(peer, other)

    def restart(self, index):
        """A crash: all is lost but what reached the disk."""
        self.isolate(index)
        node = self.nodes[index]
        node.gossip = Gossip(type(node.peer)(self.opening, self.identities[index]))
        node.peer.restore([unpack(pack(record)) for record in node.disk])

    def flush(self, index):
        node = self.nodes[index]
        outgoing = node.gossip.outgoing()
        node.disk += node.peer.journal
        node.peer.journal.clear()
        for receiver, message in outgoing:
            if receiver in node.gossip.links and (message := self.tamper(index, receiver, message)):
                self.wire.append((index, receiver, pack(message)))
                self.sent.append((index, receiver, message))

    def deliver(self, position=0):
        sender, receiver, data = self.wire.pop(position)
        try:
            self.nodes[receiver].gossip.receive(sender, unpack(data))
        except Malformed:
            self.malformed += 1

    def nudge(self, index):
        """Let one peer do one thing. False if it has nothing to do."""
        node = self.nodes[index]
        peer, step = node.peer, node.peer.ledger.step
        if peer.work():
            return True
        if not isinstance(step, Act) or not peer.may_play or node.policy is None:
            return False
        if step.slots[-1].peer == index and len(step.slots) > 1 and not peer.window_ready:
            peer.ready()
            return True
        seat = peer.asked()
        if seat is None or (len(step.slots) > 1 and not peer.window_ready):
            return False
        peer.act(node.policy(peer.view(seat), self.rng))
        return True

    def run(self, until=lambda: False):
        """Play until `until` holds, or nothing more happens even after statuses are exchanged."""
        quiet = 0
        while quiet < 3:
            before = self._progress()
            busy = True
            while busy:
                busy = False
                for index in range(len(self.nodes)):
                    if until():
                        return
                    busy |= self.nudge(index)
                    self.flush(index)
                while self.wire:
                    if until():
                        return
                    self.deliver()
                    busy = True
            quiet = quiet + 1 if self._progress() == before else 0
            for node in self.nodes:
                node.gossip.beat()

    def run_to_move(self, count=0):
        """Stop with every peer at the same decision, `count` or more entries into play."""
        start = None

        def there():
            nonlocal start
            ledgers = [peer.ledger for peer in self.peers if peer.seated]
            if len({ledger.position for ledger in ledgers}) > 1:
                return False
            if not isinstance(ledgers[0].step, Act):
                return False
            start = ledgers[0].position.height if start is None else start
            return ledgers[0].position.height >= start + count

        self.run(there)
        return there()

    def audit(self, index):
        return audit(make_record(self.peers[index]))

    def assert_one_result(self, indices=None):
        peers = [self.peers[n] for n in indices or range(len(self.nodes))]
        assert all(peer.final for peer in peers)
        assert len({(peer.ledger.position, peer.ledger.table.result) for peer in peers}) == 1

    def _progress(self):
        return [(p.ledger.position, len(p.loose()), len(p.cheats)) for p in self.peers]
