"""One seeded schedule: a storm of faults and tricks, and then a calm in which the game must end."""

import random
from collections import Counter
from itertools import combinations

from harness.protocol.party import NAMES, PATIENCE, Party, Peer, opening_for, small_rules
from harness.protocol.simulator.adversary import Adversary
from harness.protocol.simulator.referee import MOST_WORK_UNPROMPTED, Referee
from harness.protocol.simulator.world import World
from harness.seeding import seeded_secrets
from harness.shortcuts import checking_once
from p2pspite.crypto.identity import Identity
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.node import first_records
from p2pspite.protocol.replica.waiting import IDLE_FOR_GOOD
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.journalled import Rewound, Signed
from p2pspite.protocol.wire.lineup import NO_LINEUP, Lineup
from p2pspite.protocol.wire.statements import Say, read

NO_SPITES = {"second_deck": {}}
PRESETS = [
    {},
    NO_SPITES,
    NO_SPITES | {"completed_piles": "draw", "malice": False},
    {"stack_size": 1},
]
_SAY = b"\x92\xa3say"


def simulate(seed):
    """Gives counts of what happened. Raises AssertionError if a promise is broken."""
    with seeded_secrets(seed), checking_once():
        schedule = Schedule(seed)
        schedule.storm()
        schedule.calm()
        return schedule.summary()


class Schedule:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        size = 2 + seed % 5
        most = rng.choice([0, size - 1, *[max((size - 1) // 2, 1)] * 6])
        dishonest = rng.sample(
            range(size), rng.choice([most, most, rng.randint(min(most, 1), most)])
        )
        identities = [Identity(rng.randbytes(32)) for _ in range(size)]
        bots = ["bot"] if size < 5 and rng.random() < 0.2 else []
        changes = {
            "complete_at": 4,
            "opening_hand": 1,
            "hand_size": 2,
            "max_players": 6,
            "stack_size": 3,
        }
        changes |= {"deck": {"numbers": size + len(bots) + 2}, "turn_limit": rng.choice([2, 4, 6])}
        seeds = [rng.randbytes(32) for _ in range(size)]
        family, lineup = random.Random(f"family {seed}"), NO_LINEUP
        if seed // 5 % 2:
            changes["partners"] = size + len(bots) in (4, 6)
            stacks = [(name, family.randint(1, 3)) for name in NAMES[:size]]
            lineup = Lineup.of(stacks, [family.sample(NAMES[:size], 2)])
        rules = small_rules(**changes | rng.choice(PRESETS))
        opening = opening_for(identities, seeds, rules, bots, lineup=lineup)
        self.peers = {
            n: Peer(opening, identities[n], n, first_records(seeds[n]))
            for n in range(size)
            if n not in dishonest
        }
        self.honest, self.size = list(self.peers.values()), size
        self.world, self.wire, self.seen = World(opening), [], Counter(schedules=1)
        self.referee = Referee(self.world, self.honest)
        theirs = {n: identities[n] for n in dishonest}
        self.adversary = Adversary(self.world, theirs, self.honest, rng, self._send)
        self.adversary.seeds = {n: seeds[n] for n in dishonest}
        self._has_ended = False
        self._noted = dict.fromkeys(self.peers, 0)
        for a, b in combinations(range(size), 2):
            self._link(a, b)

    def storm(self):
        rng = self.rng
        faults = [self._cut, self._split, self._heal, self._crash, self._lose_patience]
        faults += [self._drop_out, self._take_sides, self._leave]
        weights = [rng.choice([0, 1, 3]) for _ in faults[:-1]] + [rng.choice([0, 0.3, 1])]
        weights[2] += 2
        weights[-2] += 6 * self.adversary.bides_its_time
        tricks, troubles = rng.choice([0.02, 0.06, 0.2]), rng.choice([0.01, 0.04, 0.1])
        # A quiet start, so that as many storms hit the middle and the end of a game as its deal.
        quiet = rng.choice([0, 10, 20, 30, 45]) * self.size
        if self.adversary.scapegoat is not None:  # its plot takes several deals
            quiet += 100 * self.size
        for step in range(quiet + rng.choice([20, 60, 120]) * self.size):
            peer, roll = rng.choice(self.honest), rng.random() + (step < quiet)
            if roll < tricks and self.adversary.identities:
                self.seen[self.adversary.misbehave()] += 1
            elif tricks <= roll < tricks + troubles:
                rng.choices(faults, weights)[0](peer)
            else:
                self._carry_on(peer, is_stormy=step >= quiet)
            if not self.wire and all(p.is_over or not p.seated for p in self.honest):
                break
        for _ in range(3 if self.adversary.identities else 0):  # also after the end
            self.adversary.misbehave()

    def calm(self):
        """Honest peers reach each other. Patience runs out only when nothing else can happen."""
        for peer in self.honest:
            self._heal(peer)
            self._step(peer, do.VoteByItself(True))
            self._step(peer, do.VoteAgainst(frozenset()))
        for dishonest in self.adversary.identities:
            if self.rng.random() < 0.5:
                for peer in self.honest:
                    self._unlink(peer.me, dishonest)
        idle = 0
        for _ in range(60):
            before = self._progress()
            self._drain()
            is_done = all(peer.is_over or not peer.seated for peer in self.honest)
            idle = idle + 1 if self._progress() == before else 0
            if idle >= (2 if is_done else 9):
                self.referee.check_end()
                return
            for peer in self.honest:
                peer.clock += (IDLE_FOR_GOOD + 1) * (idle in (3, 6)) + 2
                self._step(peer, do.Tick())
                if not idle:
                    self._step(peer, do.Tick())
        raise AssertionError("the table never settles")

    def summary(self):
        seen, peers = self.seen, self.honest
        best = max((peer.replica.best for peer in peers), key=lambda head: head.position)
        seen["with dishonest peers"] = bool(self.adversary.identities)
        seen["with a proven cheat"] = any(peer.cheats for peer in peers)
        seen["with a restart"] = best.round > 0
        seen["with a second round"] = best.round > 1
        seen["with a change of branch"] = any(type(r) is Rewound for p in peers for r in p.disk)
        seen["with a stuck peer"] = any(s.author in self.peers for s in self.world.by_kind["stuck"])
        if self.world.opening.terms.rules.partners:
            seen["with partners"] = 1
            tables = [peer.ledger.table for peer in peers]
            for why in ("left", "removed"):
                seen[f"with partners, and one {why}"] = any(why in t.gone.values() for t in tables)
        seen["entries"] = best.height
        seen["finished"] = any(peer.is_over for peer in peers)
        seen["with two results"] = len({p.ledger.head.hash for p in peers if p.is_over}) > 1
        seen["with two confirmed"] = len({p.ledger.head.hash for p in peers if p.is_confirmed}) > 1
        return seen

    # Steps

    def _step(self, peer, command):
        peer.do(command)
        self._after(peer)

    def _after(self, peer):
        for record in peer.disk[self._noted[peer.me] :]:
            if type(record) is Signed:
                statement = read(peer.opening, record.statement, trusted=True)
                self.referee.overhear(statement)
                if statement.kind is not Say.ACT:  # a pass may be signed long before it is sent
                    self.world.note(statement)
        self._noted[peer.me] = len(peer.disk)
        outbox, peer.outbox, peer.snapshots = peer.outbox, [], []
        if vote := peer.replica.dropouts.votes.get(peer.me):
            self.world.note(vote.statement)
        last = None
        for send in outbox:
            if send.data.startswith(_SAY) and send.data != last:
                last, data = send.data, send.data[7 if send.data[5] == 0xC4 else 8 :]
                if data not in self.world.statements:
                    self.world.note(read(peer.opening, data, trusted=True))
            if send.link in self.peers:
                self.wire.append((peer.me, send.link, send.data))
        self.referee.check(peer)

    def _send(self, sender, receiver, data):
        if sender in self.peers[receiver].links:
            self.wire.append((sender, receiver, data))

    def _deliver(self, position):
        sender, receiver, data = self.wire.pop(position)
        peer = self.peers[receiver]
        is_taken = peer.receive(sender, data)
        assert is_taken or sender not in self.peers, "an honest message was refused"
        self._after(peer)

    def _work(self, peer):
        """Whether it had anything to do."""
        for done in range(MOST_WORK_UNPROMPTED):
            if not peer.work():
                self._after(peer)
                return done > 0
            self._after(peer)
        raise AssertionError("a peer works without end")

    def _choose(self, peer):
        has_chosen = Party.choose(self, peer)
        self._after(peer)
        return has_chosen

    def _carry_on(self, peer, is_stormy):
        rng = self.rng
        for _ in range(min(len(self.wire), rng.choice([1, 2, 4]) * self.size)):
            position = rng.randrange(len(self.wire)) if is_stormy and rng.random() < 0.3 else 0
            if is_stormy and rng.random() < 0.02:
                self.wire.append(self.wire[position])
            self._deliver(position)
        if self.adversary.identities:
            self.adversary.go_along(rng.choice(list(self.adversary.identities)))
        if rng.random() < 0.1:
            self._decide_early(peer)
        has_acted = self._work(peer) | self._choose(peer)
        peer.clock += 0.05
        if peer.ledger.head.is_over and not self._has_ended:
            self._has_ended = True
            if rng.random() < 0.4:  # the last move races a vote against its maker
                self._drop_out(peer, lost=peer.me)
        if not has_acted and not self.wire and rng.random() < 0.3:
            peer.clock += 0.5
            self._step(peer, do.Tick())

    def _decide_early(self, peer):
        step = peer.ledger.step
        if isinstance(step, Act) and peer.status is Status.PLAYING:
            for seat in sorted(set(step.seats) & set(peer.ledger.table.seats_of(peer.me))):
                peer.decide(seat, peer.policy(peer.view(seat), self.rng))
            self._after(peer)

    def _drain(self, may_choose=True):
        for _ in range(1000):
            while self.wire:
                self._deliver(0)
            has_acted = [
                self._work(peer) | (may_choose and self._choose(peer)) for peer in self.honest
            ]
            if not any(has_acted) and not self.wire:
                return
        raise AssertionError("the table never falls quiet")

    def _progress(self):
        replicas = (peer.replica for peer in self.honest)
        return [(r.best.hash, r.ledger.head.hash, len(r.cheats), {*r.loose()}) for r in replicas]

    # Faults

    def _link(self, a, b):
        for one, other in ((a, b), (b, a)):
            if one in self.peers and other not in self.peers[one].links:
                self.peers[one].links.add(other)
                self._step(self.peers[one], do.LinkUp(other))

    def _unlink(self, a, b):
        self.wire = [item for item in self.wire if {item[0], item[1]} != {a, b}]
        for one, other in ((a, b), (b, a)):
            if one in self.peers and other in self.peers[one].links:
                self.peers[one].links.remove(other)
                self._step(self.peers[one], do.LinkDown(other))

    def _cut(self, peer):
        self.seen["cuts"] += 1
        self._unlink(peer.me, self.rng.choice([n for n in range(self.size) if n != peer.me]))

    def _split(self, peer):
        """The dishonest often reach both sides, and say nothing of the other."""
        self.seen["splits"] += 1
        side = self.rng.sample(range(self.size), self.rng.randint(1, self.size // 2))
        among = self.peers if self.rng.random() < 0.5 else range(self.size)
        for a, b in combinations(among, 2):
            if (a in side) != (b in side):
                self._unlink(a, b)

    def _heal(self, peer):
        for other in range(self.size):
            if other != peer.me:
                self._link(peer.me, other)

    def _crash(self, peer):
        self.seen["crashes"] += 1
        for other in sorted(peer.links):
            self._unlink(peer.me, other)
        synced = peer.synced
        # It may die while writing what it has signed and not yet sent.
        if self.rng.random() < 0.5 and not peer.work():
            Party.choose(self, peer)
        del peer.disk[self.rng.randint(synced, len(peer.disk)) :]
        self._noted[peer.me] = min(self._noted[peer.me], len(peer.disk))
        peer.synced = len(peer.disk)
        peer.crash()
        self.referee.crashed(peer)
        self._step(peer, do.Tick())
        if self.rng.random() < 0.7:
            self._heal(peer)

    def _lose_patience(self, peer):
        """For some or all, time jumps. People then vote against whom they may, and so do bots."""
        rng = self.rng
        for each in [peer] if rng.random() < 0.3 else self.honest:
            self._step(each, do.Tick())
            each.clock += rng.choice([2, PATIENCE + 1, IDLE_FOR_GOOD + 1, IDLE_FOR_GOOD + 1])
            if rng.random() < 0.5:
                self._step(each, do.VoteByItself(rng.random() < 0.9))
            else:
                awaited = [p for p in sorted(each.now.awaited) if rng.random() < 0.9]
                self._step(each, do.VoteAgainst(frozenset(awaited)))
            self._work(each)

    def _drop_out(self, peer, lost=None):
        """Anyone is lost for long enough to be voted against, and may soon be back."""
        lost, others = self.rng.randrange(self.size) if lost is None else lost, range(self.size)
        for other in others:
            self._unlink(lost, other)
        while self.wire:
            self._deliver(0)
        self._lose_patience(peer)
        for _ in range(self.rng.choice([0, 0, 1, 2, 4, 12]) * self.size):
            self._carry_on(self.rng.choice(self.honest), is_stormy=True)
        if self.rng.random() < 0.7:
            for other in others:
                if other != lost:
                    self._link(lost, other)

    def _take_sides(self, peer):
        """The network splits for long enough to vote, and often at once again in another way.

        The dishonest side with some honest peers, or are cut off from all, and are back afterwards.
        """
        rng, dishonest = self.rng, list(self.adversary.identities)
        for company in ([peer.me], [])[rng.randrange(2) :]:
            for a, b in combinations(range(self.size), 2):
                is_split = (a in dishonest + company) != (b in dishonest + company)
                (self._unlink if is_split else self._link)(a, b)
            for _ in range(2):
                while self.wire:
                    self._deliver(0)
                self._lose_patience(peer)
                for each in self.honest:
                    self._step(each, do.VoteByItself(True))
                for _ in range(3 * self.size):
                    self._carry_on(rng.choice(self.honest), is_stormy=False)
        self._drain(may_choose=False)
        exodus = rng.choice([0, 0, 0.6])
        for each in self.honest:
            self._heal(each)
            if rng.random() < exodus:
                self._leave(each)
                self._work(each)
        for _ in range(6 if dishonest else 0):
            self.seen[self.adversary.misbehave()] += 1
            self._drain(may_choose=False)

    def _leave(self, peer):
        self.seen["leaves"] += 1
        self._step(peer, do.Leave())
