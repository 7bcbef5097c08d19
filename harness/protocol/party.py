"""Nodes at one table, in memory, joined by links that a test controls."""

import random
from itertools import combinations

from p2pspite.common.packing import pack, unpack
from p2pspite.common.shapes import decode, encode
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.identity import Identity
from p2pspite.protocol import commands as do
from p2pspite.protocol.events import Changed, Recorded, Refuse, Send, Store, Worked
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.keying import new_seed, nonce_for
from p2pspite.protocol.node import Node, first_records
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.journalled import Journalled
from p2pspite.protocol.wire.lineup import NO_LINEUP
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.rules import Kind
from p2pspite.rules.rulefile import extend

NAMES = ["north", "east", "south", "west", "centre", "corner"]
PATIENCE = 60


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


def opening_for(identities, seeds, rules=None, bots=(), version=NEWEST, lineup=NO_LINEUP):
    members = [
        Member(
            identity.key, NAMES[n], nonce_for(identity.key, seeds[n]), tuple(bots) if n == 0 else ()
        )
        for n, identity in enumerate(identities)
    ]
    terms = Terms("test", rules or small_rules(), lineup=lineup, pace=0, patience=PATIENCE)
    return opening_of_version(version, terms, members)


def opening_of_version(version, terms, members):
    """As the release that had that version wrote it."""
    _, terms, members = unpack(Opening.draw_up(terms, members).data)
    if version == 1:
        terms, members = list(terms.values())[:5], [list(each.values())[:4] for each in members]
    return Opening(pack([version, terms, members]))


def eager(view, rng):
    """Builds when it can, so that games are short; sometimes plays a Spite."""
    building = [move for move in view.legal if move.kind in (Kind.PLAY, Kind.WILD)]
    return rng.choice(building or view.legal)


class Peer:
    """A node with its disk and its clock. The properties look inside it, as only a test may."""

    def __init__(self, opening, identity, me, records=None):
        self.opening, self.identity, self.me = opening, identity, me
        self.disk = records or (first_records(new_seed()) if identity else [])
        self.synced = len(self.disk)
        self.node = Node(opening, identity, self.disk)
        self.clock = 0.0
        self.links = set()
        self.outbox = []
        self.snapshots = []
        self.refused = 0
        self.policy = eager
        self.stalls_at = None  # a kind of step at which a test speaks for it
        self.is_mute = False
        self.seen_through = None  # another peer, whose log a test uses to speak for this one

    replica = property(lambda self: (self.seen_through or self).node._replica)
    signer = property(lambda self: self.node._seat.signer)
    mover = property(lambda self: self.node._seat.mover)
    ledger = property(lambda self: self.replica.ledger)
    pool = property(lambda self: self.replica.pool)
    cheats = property(lambda self: self.replica.cheats)
    status = property(lambda self: self.node.status)
    is_over = property(lambda self: self.status is Status.OVER)
    is_confirmed = property(lambda self: self.replica.closings.confirm(self.ledger.head))

    @property
    def secret(self):
        return self.signer.secret_in(self.ledger) or self.signer.secret_to_commit(0)

    @property
    def seated(self):
        return self.identity and self.status not in (Status.LEFT, Status.REMOVED)

    @property
    def now(self):
        self.do(do.Tick())
        return self.snapshots[-1]

    def view(self, seat):
        return self.mover.view(seat)

    def own_faces(self):
        return self.mover.own_faces()

    def do(self, command):
        return self._carry_out(self.node.command(command, self.clock))

    def receive(self, sender, data):
        """Gives whether the node took it for something that an honest peer could send."""
        events = self._carry_out(self.node.receive(sender, data, self.clock))
        return not any(isinstance(event, Refuse) for event in events)

    def work(self):
        step = self.ledger.step
        if self.is_mute or (step and step.kind is self.stalls_at):
            return False
        return Worked() in self.do(do.Work())

    def ready(self):
        self.do(do.Ready(self.ledger.position))

    def decide(self, seat, move):
        self.do(do.Decide(self.ledger.position, seat, move))

    def act(self, move):
        """Answer for the seat that is asked, once the active player has said `ready`."""
        self.decide(self.mover.asked(), move)
        assert self.work()

    def leave(self):
        self.do(do.Leave())
        while self.status is not Status.LEFT and self.node._seat and self.work():
            pass

    def record(self):
        return next(e.data for e in self.do(do.MakeRecord()) if isinstance(e, Recorded))

    def crash(self):
        """All is lost but what reached the disk."""
        records = [decode(encode(record), Journalled) for record in self.disk]
        self.node = Node(self.opening, self.identity, records, is_resumed=True)
        self.outbox = []

    def _carry_out(self, events):
        for event in events:
            if type(event) is Send:
                self.outbox.append(event)
            elif type(event) is Store:
                self.disk += event.records
                self.synced = len(self.disk) if event.must_survive else self.synced
            elif type(event) is Changed:
                self.snapshots.append(event.now)
            elif type(event) is Refuse:
                self.refused += 1
        return events


class Party:
    def __init__(
        self, size, rules=None, seed=0, bots=(), version=NEWEST, records=None, lineup=NO_LINEUP
    ):
        """`records` gives the first of the journal for any peer that is to choose its secret."""
        self.rng = random.Random(seed)
        self.identities = [Identity(self.rng.randbytes(32)) for _ in range(size)]
        disks = [(records or {}).get(n) or first_records(new_seed()) for n in range(size)]
        self.seeds = [disk[0].seed for disk in disks]
        self.opening = opening_for(self.identities, self.seeds, rules, bots, version, lineup)
        self.peers = [
            Peer(self.opening, identity, n, disks[n]) for n, identity in enumerate(self.identities)
        ]
        self.wire = []  # (sender, receiver, bytes), in flight
        self.sent = []  # all that was ever sent, unpacked
        self.tamper = lambda sender, receiver, message: message
        for a, b in combinations(range(size), 2):
            self.connect(a, b)

    @property
    def refused(self):
        return sum(peer.refused for peer in self.peers)

    def add_watcher(self, feeder):
        self.peers.append(watcher := Peer(self.opening, None, len(self.peers)))
        self.connect(watcher.me, feeder)
        return watcher

    def connect(self, a, b):
        for one, other in ((a, b), (b, a)):
            self.peers[one].links.add(other)
            self.peers[one].do(do.LinkUp(other))

    def cut(self, a, b):
        self.wire = [item for item in self.wire if {item[0], item[1]} != {a, b}]
        for one, other in ((a, b), (b, a)):
            peer = self.peers[one]
            peer.links.discard(other)
            peer.outbox = [send for send in peer.outbox if send.link != other]
            peer.do(do.LinkDown(other))

    def isolate(self, peer):
        for other in sorted(self.peers[peer].links):
            self.cut(peer, other)

    def rejoin(self, peer):
        for other in range(len(self.identities)):
            if other != peer and other not in self.peers[peer].links:
                self.connect(peer, other)

    def restart(self, index):
        self.isolate(index)
        self.peers[index].crash()

    def flush(self, index):
        peer = self.peers[index]
        outbox, peer.outbox = peer.outbox, []
        for send in outbox:
            if message := self.tamper(index, send.link, unpack(send.data)):
                self.wire.append((index, send.link, pack(message)))
                self.sent.append((index, send.link, message))

    def deliver(self, position=0):
        sender, receiver, data = self.wire.pop(position)
        self.peers[receiver].receive(sender, data)

    def nudge(self, index):
        """Let one peer do one thing. False if it has nothing to do."""
        peer = self.peers[index]
        return peer.work() or (not peer.is_mute and self.choose(peer))

    def choose(self, peer):
        step = peer.ledger.step
        if not isinstance(step, Act) or peer.status is not Status.PLAYING or peer.policy is None:
            return False
        if len(step.slots) > 1 and not peer.pool.window_ready:
            if is_active := step.slots[-1].peer == peer.me:
                peer.ready()
            return is_active
        if (seat := peer.mover.asked()) is None:
            return False
        peer.decide(seat, peer.policy(peer.view(seat), self.rng))
        return peer.work()

    def run(self, until=lambda: False):
        """Play until `until` holds, or nothing more happens even after statuses are exchanged."""
        quiet = 0
        while quiet < 3:
            before = self._progress()
            busy = True
            while busy:
                busy = False
                for index in range(len(self.peers)):
                    if until():
                        return
                    busy |= self.nudge(index)
                    self.flush(index)
                while self.wire:
                    self.deliver()
                    busy = True
                    if until():
                        return
            quiet = quiet + 1 if self._progress() == before else 0
            for peer in self.peers:
                peer.do(do.Tick())

    def wait(self, seconds):
        """Let time pass, and then let the table do all that it can."""
        self.run()
        for peer in self.peers:
            peer.clock += seconds
            peer.do(do.Tick())
        self.run()

    def vote(self, voters, unwanted):
        """These people type `vote`, once the table has waited long enough to allow it."""
        for _ in range(2):  # so that all have heard which links are down
            for index in range(len(self.peers)):
                self.flush(index)
            while self.wire:
                self.deliver()
        for seconds in (0, 2, PATIENCE):
            for voter in voters:
                self.peers[voter].clock += seconds
            awaited = [self.peers[voter].now.awaited for voter in voters]
            if all(each >= set(unwanted) for each in awaited):
                break
        else:
            raise AssertionError(f"the table is not waiting for {unwanted}")
        for voter in voters:
            self.peers[voter].do(do.VoteAgainst(frozenset(unwanted)))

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
        return audit(self.peers[index].record())

    def assert_one_result(self, indices=None):
        peers = [self.peers[n] for n in indices or range(len(self.peers))]
        assert all(peer.is_over for peer in peers)
        assert len({(peer.ledger.position, peer.ledger.table.result) for peer in peers}) == 1

    def _progress(self):
        return [(p.replica.best.hash, p.replica.loose(), len(p.cheats)) for p in self.peers]
