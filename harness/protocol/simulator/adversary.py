"""The dishonest peers, as one. They sign what they like, for any head, and show it to anyone."""

from harness.protocol.party import eager
from p2pspite.common.shapes import encode
from p2pspite.crypto.group import decode_scalar, encode_scalar
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.heads import data_of
from p2pspite.protocol.log.keying import Commit, commitment_to
from p2pspite.protocol.log.restarts import Plan, Vote, stayers
from p2pspite.protocol.log.step import Secret
from p2pspite.protocol.player.signer import new_secret
from p2pspite.protocol.wire.messages import Branch, Proof, Standing, Tell, Want
from p2pspite.protocol.wire.payloads import LeavePayload, RestartPayload, VotePayload
from p2pspite.protocol.wire.statements import Position, Say, read, sign, unsigned
from p2pspite.rules import View
from p2pspite.rules.moves import PASS


class Adversary:
    def __init__(self, world, identities, honest, rng, send):
        """`identities` are by peer. `send(sender, receiver, bytes)` puts a message on the wire."""
        self.world, self.identities, self.honest = world, identities, honest
        self.rng, self._send = rng, send
        self.opening = world.opening
        self.secrets = {}  # by commitment
        self.seeds = {}  # by peer
        self.withheld = []
        self.forks = []
        self._done = {}  # what each has said, so that going along is not also a cheat
        self._count = 0
        self._seated = len(self.opening.members)
        self._lull = 0  # for how many more of its turns it withholds everything
        # Each schedule has its own habits, so that rare pairs of tricks come up often in some.
        self.tricks = [
            self.sign_a_slot,
            self.push_a_fork,
            self.sign_nonsense,
            self.stall,
            self.vote,
            self.restart,
            self.spend_old_votes,
            self.follow_a_restart,
            self.leave,
            self.walk_out,
            self.vote_on_the_side,
            self.countersign,
            self.claim_to_be_stuck,
            self.show_a_branch,
            self.show_an_epoch,
            self.accuse,
            self.release,
            self.replay,
            self.lie_in_a_status,
            self.flood,
        ]
        self.habits = [rng.choice([0, 0, 0, 1, 6]) + 0.01 for _ in self.tricks]
        self.habits[-1] /= 4
        self.duplicity = rng.choice([0, 0, 0.03, 0.15])
        self.habits[1] += 6 * bool(self.duplicity)
        self.restlessness = rng.choice([0, 0, 0.01, 0.04])
        self.helpfulness = rng.choice([0, 0.1, 0.5])
        self.signs_restarts = rng.random() < 0.7
        self.habits[self.tricks.index(self.show_an_epoch)] += 6 * (not self.signs_restarts)
        self.openness = rng.choice([0.7, 0.9, 0.98])

        # Some do nothing that can be proven for as long as they have a seat to lose.
        self.bides_its_time = rng.random() < 0.25
        if self.bides_its_time:
            self.duplicity, self.restlessness, self.helpfulness = 0, 0, 0.5
            self.signs_restarts = rng.random() < 0.3
            self.habits[self.tricks.index(self.show_an_epoch)] += 30

        # A majority can spare one to be caught. The rest keep clean, and sign only for epochs.
        self.scapegoat, self._side = None, None
        if len(identities) > len(honest) and rng.random() < 0.3:
            self.scapegoat = rng.choice(list(identities))
            self.duplicity, self.restlessness, self.helpfulness = 0, 0, 0.5
            self.bides_its_time, self.signs_restarts = False, True

    def misbehave(self):
        if self._is_biding() or self.scapegoat is not None:
            return "waits"
        (trick,) = self.rng.choices(self.tricks, self.habits)
        trick(self._someone(), self._some_ledger())
        return trick.__name__

    def go_along(self, peer):
        """Do what an honest peer would, but not always for all to see. So games get somewhere."""
        self._lull -= 1
        if self._lull == 0 and self.forks and self.rng.random() < 0.7:
            self.push_a_fork(self._someone(), None)
        if self._lull >= 0:
            return
        replica = self.rng.choice(self.honest).replica
        outlook, ledger = replica.outlook, self.world.ledger_at(replica.best)
        if peer not in ledger.head.members or ("left", peer) in self._done:
            return
        if self.scapegoat is not None and self._fish_for_a_deal(replica, ledger):
            return
        if (
            self.rng.random() < self.restlessness
            and ledger.table.game.turn
            and not ledger.head.is_over
        ):
            self.leave(peer, ledger)
            return
        if (
            len(ledger.head.members) < self._seated and not self._is_biding()
        ):  # someone's going is a chance for a trick
            self._seated = len(ledger.head.members)
            for trick in self.rng.choices(self.tricks, self.habits, k=3):
                trick(peer, ledger)
        if ledger.head.is_over:
            self._once(("result", peer), self.countersign, peer, ledger)
        elif outlook.plan and peer in outlook.plan.stayers(ledger.head):
            grounds = [outlook.first.statement]
            if self.signs_restarts:
                self._once((outlook.plan, peer), self._restart, peer, outlook.plan, grounds)
        elif not outlook.is_halted:
            self._fill_slots(peer, ledger, replica.pool.window_ready)
        for vote in replica.dropouts.votes.values():
            is_open = vote.is_open(ledger.position, outlook.round) and peer not in vote.says.most
            if is_open and self.rng.random() < (0.5 if outlook.is_halted else self.helpfulness):
                key = (ledger.position, vote.says.round, vote.says.most, peer)
                self._once(key, self._second, peer, vote)

    def _fish_for_a_deal(self, replica, ledger):
        """Once they have seen their cards, they try for others in place of playing."""
        is_dealt = isinstance(ledger.step, Act) and not replica.outlook.is_halted
        if self.scapegoat in replica.cheats:
            if is_dealt or not self._side:
                self.keep_a_side_game(self._someone(), ledger)
        elif is_dealt:
            self.sign_nonsense(self.scapegoat, ledger)
        self._seated = len(ledger.head.members)
        return is_dealt

    # Tricks. Each takes a dishonest peer, and a past, present or predicted head.

    def sign_a_slot(self, peer, ledger):
        slots = [slot for slot in ledger.step.slots if slot.peer == peer] if ledger.step else []
        if slots:
            self._spread(self._slot(self.rng.choice(slots), ledger, self._any_move))

    def sign_nonsense(self, peer, ledger):
        rng = self.rng
        kind = rng.choice([kind for kind in Say if kind is not Say.VETO])
        payload = rng.choice([None, 1, bytes(32), [[]], [None, [0]], [[0, 1]], [1, 0, [], []]])
        position = rng.choice([ledger.position, ledger.position._replace(parent=rng.randbytes(32))])
        self._spread(self._sign(peer, kind, position, rng.randrange(3), payload, is_sound=False))

    def stall(self, peer, ledger):
        self._lull = self.rng.choice([5, 20])

    def vote(self, peer, ledger):
        out, round = self._some_peers(), ledger.head.round + self.rng.choice([0, 0, 1, 9])
        least = self.rng.choice([out, (), None])
        self._spread(self._vote(peer, ledger.position, round, least, out))

    def restart(self, peer, ledger):
        """With whatever votes there are, and its friends' votes for the rest."""
        out, round = self._some_peers(), ledger.head.round + self.rng.choice([1, 1, 2])
        self._spread(self._first(peer, Plan(round, ledger.position, out, self._left(ledger))))

    def spend_old_votes(self, peer, ledger):
        """Complete a vote that honest peers have cast, perhaps long ago or for something else."""
        self._spread(self._first_on_votes(peer, ledger))

    def follow_a_restart(self, peer, ledger):
        rng = self.rng
        firsts = [r for r in self.world.restarts if self._is_first(r)]
        gone = [each for each in self.identities if each not in ledger.head.members]
        friend, before = rng.choice(gone or list(self.identities)), len(self.world.restarts)
        if rng.random() < 0.5:
            self._first_on_votes(friend, ledger)
        elif rng.random() < 0.7:
            past = self.world.ledger_at(ledger.head.at(rng.randint(0, ledger.head.height)))
            self._first(friend, Plan(ledger.head.round + 1, past.position, self._some_out(), ()))
        firsts = self.world.restarts[before:] or firsts
        if firsts:
            first = rng.choice(firsts)
            round = max(first.plan.round, ledger.head.round + 1) + (rng.random() < 0.2)
            out = tuple(p for p in first.plan.out if p in ledger.head.members)
            plan = Plan(round, ledger.position, rng.choice([out, out, ()]), self._left(ledger))
            self._spread(self._restart(peer, plan, [first.statement]))

    def leave(self, peer, ledger):
        signed = [s.rank + 1 for s in self.world.at[ledger.head.hash] if s.author == peer]
        if self.rng.random() < 0.8:
            self._done["left", peer] = None
        self._spread(self._leave(peer, ledger, max([0, *signed]) * (self.rng.random() < 0.8)))

    def walk_out(self, peer, ledger):
        for each in self.identities:
            self.leave(each, ledger)

    def countersign(self, peer, ledger):
        ends = [each for each in self.world.ledgers.values() if each.head.is_over]
        ledger = ledger if ledger.head.is_over or not ends else self.rng.choice(ends)
        others = [s for s in self.world.by_kind[Say.RESULT] if s.position == ledger.position]
        follows = self.rng.choice([None, *(s.data for s in others if s.author != peer)])
        return self._spread(self._sign(peer, Say.RESULT, ledger.position, 0, [[], follows]))

    def claim_to_be_stuck(self, peer, ledger):
        self.show_a_branch(peer, ledger)
        self._spread(self._sign(peer, Say.STUCK, ledger.position, 0, None))

    def show_a_branch(self, peer, ledger):
        for receiver in self._roster():
            self._show(peer, receiver, ledger.head)

    def show_an_epoch(self, peer, ledger):
        """An entry of restarts, with its friends' added, whether or not it is whole."""
        rng, restarts = self.rng, self.world.restarts
        plan = (
            rng.choice(restarts[-rng.choice([6, 99]) :]).plan
            if restarts and rng.random() < 0.6
            else None
        )
        if plan is None or plan.position.parent not in self.world.ledgers:
            turning = [
                head.before
                for head in ledger.head.since(0)
                if (head.round, head.members) != (head.before.round, head.before.members)
            ]
            if turning and rng.random() < 0.6:  # from just before a new epoch, or someone's going
                ledger = self.world.ledger_at(rng.choice(turning))
            round = ledger.head.round + rng.choice([1, 9])
            out = tuple(p for p in self._some_out() if p in ledger.head.members)
            plan = Plan(round, ledger.position, out, self._left(ledger) * (rng.random() < 0.5))
        base, entry = self.world.ledgers[plan.position.parent], []
        for member in (p for p in base.head.members if p not in (*plan.out, *plan.left)):
            theirs = [r for r in restarts if r.author == member]
            alike = [r for r in theirs if r.plan == plan] or theirs[-1:] * (rng.random() < 0.5)
            if alike and not (member in self.identities and rng.random() < 0.2):
                entry.append(alike[0].statement)
            elif member in self.identities:
                entry.append(self._restart(member, plan, [], spread=False))
        begun = self.world.extend(base, entry)
        if begun and rng.random() < 0.7:  # and on from there without the honest, if they can
            out = tuple(p for p in begun.head.members if p not in self.identities)
            alone = Plan(begun.head.round + rng.choice([1, 2, 9]), begun.position, out, ())
            signed = [self._restart(p, alone, [], spread=False) for p in alone.stayers(begun.head)]
            if signed:
                base, entry = begun, signed
                self.world.extend(base, entry)
        for receiver in self._roster():
            self._show(peer, receiver, base.head)
            self._send(peer, receiver.me, encode(Branch(base.head.hash, (data_of(entry),))))

    def vote_on_the_side(self, peer, ledger):
        """Epochs without the honest, from any earlier head, and then a vote carried there."""
        fork = self.world.ledger_at(self.rng.choice([ledger.head, *ledger.head.since(0)]))
        if tip := self._grow_on_the_side(fork, self.rng.choice([1, 1, 4])):
            self._vote_at(peer, ledger, fork, tip)

    def keep_a_side_game(self, peer, ledger):
        """The same, on one branch that they go back to, and that may outgrow the table's."""
        fork, tip = self._side or (ledger, ledger)
        round, epochs = ledger.head.round, self.rng.choice([1, 30])
        is_behind = not self._side or tip.head.round < round < 200
        if is_behind and (tip := self._grow_on_the_side(tip, epochs, above=round - 1)):
            self._side = fork, tip
            self._vote_at(peer, ledger, fork, tip)

    def _grow_on_the_side(self, tip, epochs, above=0):
        for _ in range(epochs):
            out = tuple(p for p in tip.head.members if p not in self.identities)
            plan = Plan(max(tip.head.round, above) + 1, tip.position, out, ())
            entry = [self._restart(p, plan, [], spread=False) for p in plan.stayers(tip.head)]
            if not entry or not (tip := self.world.extend(tip, entry)):
                return None
        return tip

    def _vote_at(self, peer, ledger, fork, tip):
        chain = tuple(data_of(head.entry) for head in tip.head.since(fork.head.height))
        plan = Plan(max(tip.head.round, ledger.head.round) + 1, tip.position, (), ())
        votes = [self._vote(p, tip.position, plan.round - 1, (), ()) for p in tip.head.members]
        for receiver in self._roster():
            self._show(peer, receiver, fork.head)
            self._send(peer, receiver.me, encode(Branch(fork.head.hash, chain)))
        self._restart(self.rng.choice(tip.head.members), plan, votes)

    def accuse(self, peer, ledger):
        """Any one or two statements by one peer, honest or not."""
        accused = self.rng.randrange(len(self.opening.members))
        theirs = [data for data, s in self.world.statements.items() if s.author == accused]
        for _ in range(4 if theirs else 0):
            parts = self.rng.choices(
                theirs[-self.rng.choice([4, 12, 999]) :], k=self.rng.randint(1, 2)
            )
            self._send(peer, self.rng.choice(self.honest).me, encode(Proof(tuple(parts))))

    def release(self, peer, ledger):
        if self.withheld:
            self._tell(peer, self.withheld.pop(self.rng.randrange(len(self.withheld))))

    def replay(self, peer, ledger):
        for statement in self.rng.choices([*self.world.statements.values(), None], k=3):
            if statement:
                self._tell(peer, statement)

    def lie_in_a_status(self, peer, ledger):
        head, rng = ledger.head, self.rng
        points = ((head.height + rng.randrange(2), head.hash), (0, self.opening.game_id))
        standing = Standing(points, rng.randbytes(8), self._some_peers(), self._some_peers())
        for receiver in self._roster():
            self._send(peer, receiver.me, encode(standing))
            self._send(peer, receiver.me, encode(Want(tuple(self.world.ledgers)[-9:])))

    def flood(self, peer, ledger):
        """One trick many times over: what it costs the others must not grow with it."""
        trick = self.rng.choice([self.vote, self.sign_a_slot, self._foretell, self.leave])
        for _ in range(30):
            trick(peer, ledger)
            if (after := self.world.predict(ledger, self.rng)) and trick != self.vote:
                self.show_a_branch(self.rng.choice(list(self.identities)), after)

    def _foretell(self, peer, ledger):
        ahead = Position(ledger.head.round, ledger.head.height + 9, self.rng.randbytes(32))
        self._spread(self._sign(peer, Say.ACT, ahead, 0, None, is_sound=False))

    # Statements

    def _sign(self, peer, kind, position, rank, payload, *, is_sound=True):
        text = unsigned(peer, kind, position, rank, payload)
        statement = read(
            self.opening, sign(self.opening, self.identities[peer], text), trusted=True
        )
        self.world.note(statement, is_sound=is_sound)
        return statement

    def _new_secret(self, peer, round):
        stored = new_secret(round, self.seeds[peer])
        secret = Secret(decode_scalar(stored.x), stored.seed)
        self.secrets[hashed := commitment_to(self.opening, round, peer, secret)] = secret
        return hashed

    def _secret(self, peer, ledger):
        return self.secrets.get(ledger.table.commitments.get(peer))

    def _any_move(self, view, rng):
        return rng.choice(view.legal) if rng.random() < 0.5 else eager(view, rng)

    def _slot(self, slot, ledger, policy):
        step, secret = ledger.step, self._secret(slot.peer, ledger)
        if isinstance(step, Commit):
            payload = self._new_secret(slot.peer, ledger.head.round)
        elif secret is None and step.kind is not Say.AGREE:
            return None
        elif not isinstance(step, Act):
            payload = step.payload(slot.peer, secret)
        else:
            game, seat = step.floor(slot.rank), step.seats[slot.rank]
            own = {c: step.dealer.peek(c, {slot.peer: secret.x}) for c in game.hidden_hand(seat)}
            move = policy(View(game, seat, own), self.rng)
            if move is PASS:
                payload = None
            elif (passes := self.world.passes_before(ledger, slot.rank)) is None:
                return None
            else:
                payload = step.payload(slot.rank, move, passes, secret, own)
        return self._sign(slot.peer, step.kind, ledger.position, slot.rank, payload)

    def _fill_slots(self, peer, ledger, is_ready):
        step = ledger.step
        if isinstance(step, Act) and step.slots[-1].peer == peer and not is_ready:
            self._tell(peer, self._sign(peer, Say.READY, ledger.position, 0, None), everyone=True)
        for slot in (slot for slot in step.slots if slot.peer == peer):
            if not isinstance(step, Act) or self.world.passes_before(ledger, slot.rank) is not None:
                signed = [s for s in self.world.at[ledger.head.hash] if (s.author, s.rank) == slot]
                if not signed and (one := self._slot(slot, ledger, eager)):
                    if self.rng.random() < self.duplicity * self._stakes(one, ledger):
                        self._show_two_faces(one, slot, ledger)
                    else:
                        self._spread(one)
                elif signed and self.rng.random() < 0.1:
                    self._spread(signed[0])

    def _stakes(self, statement, ledger):
        """A second face is worth more in a move, and most in the one that ends the game."""
        if not statement.is_move:
            return 0.1
        return 20 if ledger.step.check(statement, trusted=True).game.result else 2

    def _show_two_faces(self, one, slot, ledger):
        """One statement for some, and for the rest another or a leave: now, or when it suits."""
        rng = self.rng
        is_leave = rng.random() < 0.4
        faces = []
        for _ in range(rng.choice([1, 4])):  # it may try for a hash that beats the first's
            face = (
                self._leave(slot.peer, ledger, slot.rank)
                if is_leave
                else self._slot(slot, ledger, self._any_move)
            )
            after = face and self.world.predict(ledger, rng, using=face)
            faces.append((after.head.hash if after else b"", face))
        _, other = max(faces, key=lambda tried: tried[0])
        if other:
            is_patient = rng.random() < 0.5
            for receiver in self.honest:
                face = one if is_patient else rng.choice([one, other])
                self._send(slot.peer, receiver.me, encode(Tell(face.data)))
                after = face.is_move and self.world.extend(
                    ledger, self.world.entry_of(face, ledger)
                )
                if after and after.head.is_over:
                    for peer in self.identities:
                        closing = self._sign(peer, Say.RESULT, after.position, 0, [[]])
                        self._send(peer, receiver.me, encode(Tell(closing.data)))
            self._lull = rng.choice([8, 20]) * is_patient
            self.forks.append(self.world.predict(ledger, rng, using=other) or ledger)
            self.withheld.append(other)

    def push_a_fork(self, peer, ledger):
        """Play on alone from a statement's second face, and show what comes of it."""
        rng, world = self.rng, self.world
        ledger = rng.choice(self.forks[-2:]) if self.forks else ledger
        while ledger.step:
            for slot in ledger.step.slots:
                is_theirs = slot.peer in self.identities and rng.random() < 0.9
                if is_theirs and not world.candidates(ledger, slot):
                    self._slot(slot, ledger, eager)
            if (after := world.predict(ledger, rng)) is None:
                break
            ledger = after
        self.show_a_branch(peer, ledger)
        sender = self._someone()
        self.show_a_branch(sender, ledger)
        for statement in world.at[ledger.head.hash]:
            self._tell(sender, statement, everyone=True)
        if ledger.head.is_over:
            self.countersign(peer, ledger)

    def _leave(self, peer, ledger, rank):
        secret = self._secret(peer, ledger)
        key = encode_scalar(secret.x) if secret and self.rng.random() < 0.85 else None
        epoch = ledger.head.round + self.rng.choice([0, 0, 0, 0, 1, 9])
        position = Position(epoch, ledger.head.height, self.rng.randbytes(32))
        return self._sign(peer, Say.LEAVE, position, rank, LeavePayload(key, ()))

    def _vote(self, peer, position, round, least, most):
        self._count += 1
        return self._sign(peer, Say.VOTE, position, 0, VotePayload(self._count, round, least, most))

    def _second(self, peer, vote):
        says = vote.says
        position = vote.statement.position
        return self._spread(self._vote(peer, position, says.round, says.least, says.most))

    def _first_on_votes(self, peer, ledger):
        rng = self.rng
        cast = [s for s in self.world.votes if s.author not in self.identities]
        if not (cast := [vote for vote in map(Vote.read, cast) if vote.says.least is not None]):
            return None
        vote = rng.choice(cast[-rng.choice([3, 99]) :])
        if rng.random() < 0.8:
            ledger = self.world.ledgers.get(vote.statement.position.parent, ledger)
        round = max(vote.says.round, ledger.head.round) + 1 + (rng.random() < 0.1)
        out = vote.says.most if rng.random() < 0.85 else self._some_peers()
        out = tuple(p for p in out if p in ledger.head.members)
        plan = Plan(round, ledger.position, out, self._left(ledger) * (rng.random() < 0.5))
        return self._first(peer, plan)

    def _first(self, peer, plan):
        members, grounds = self.world.ledgers[plan.position.parent].head.members, []
        voters = stayers(members, plan.out, plan.left) or [p for p in members if p not in plan.out]
        for voter in voters:
            if voter in self.identities:
                grounds.append(self._vote(voter, plan.position, plan.round - 1, plan.out, plan.out))
            else:
                cast = [Vote.read(s) for s in self.world.votes if s.author == voter]
                fit = [
                    vote for vote in cast if vote.is_for(plan.position, plan.round - 1, plan.out)
                ]
                grounds += [vote.statement for vote in (fit or cast)[-1:]]
        return self._restart(peer, plan, grounds, spread=False)

    def _restart(self, peer, plan, grounds, *, spread=True):
        leaves = {s.author: s.data for s in reversed(self.world.leaves)}
        hashed, quoted = self._new_secret(peer, plan.round), data_of(grounds)
        payload = RestartPayload(
            plan.round, plan.out, tuple(leaves[p] for p in plan.left), hashed, (), quoted
        )
        statement = self._sign(peer, Say.RESTART, plan.position, 0, payload)
        return self._spread(statement) if spread else statement

    def _is_first(self, restart):
        quoted = [self.world.statements.get(data) for data in restart.says.grounds]
        return bool(quoted) and all(s and s.kind is Say.VOTE for s in quoted)

    def _left(self, ledger):
        return tuple(sorted({s.author for s in self.world.leaves} & set(ledger.head.members)))

    # Who hears what

    def _once(self, key, say, *arguments):
        if key not in self._done:
            self._done[key] = say(*arguments)
        elif self.rng.random() < 0.1:
            self._spread(self._done[key])

    def _spread(self, statement):
        if statement:
            roll = self.rng.random()
            if roll < self.openness:
                self._tell(statement.author, statement, everyone=True)
            else:
                self.withheld.append(statement)
                if self.rng.random() < 0.6:
                    self._tell(self.rng.choice(list(self.identities)), statement)
        return statement

    def _tell(self, sender, statement, *, everyone=False):
        data = encode(Tell(statement.data))
        for receiver in self.honest if everyone else self._roster():
            self._send(sender, receiver.me, data)

    def _show(self, sender, receiver, head):
        start = head.fork_with(receiver.ledger.head)
        entries = tuple(data_of(each.entry) for each in head.since(start.height))
        self._send(sender, receiver.me, encode(Branch(start.hash, entries)))

    def _roster(self):
        return self.rng.sample(self.honest, self.rng.randint(1, len(self.honest)))

    def _some_peers(self):
        peers = range(len(self.opening.members))
        return tuple(sorted(self.rng.sample(peers, self.rng.choice([0, 1, 1, 1, 2]))))

    def _is_biding(self):
        members = self.rng.choice(self.honest).replica.best.members
        return self.bides_its_time and not self.identities.keys().isdisjoint(members)

    def _someone(self):
        """Mostly one who has a seat and has not been caught, as the others get no hearing."""
        replica = self.rng.choice(self.honest).replica
        clean = [
            p for p in self.identities if p in replica.best.members and p not in replica.cheats
        ]
        return self.rng.choice(clean if clean and self.rng.random() < 0.8 else [*self.identities])

    def _some_out(self):
        return self.rng.choice([self._some_peers(), tuple(each.me for each in self.honest)])

    def _some_ledger(self):
        rng, world = self.rng, self.world
        replica, roll = rng.choice(self.honest).replica, rng.random()
        if roll < 0.45:
            return world.ledger_at(replica.best)
        if roll < 0.65:
            head = replica.ledger.head
            ledger = world.ledger_at(head.at(head.height - rng.choice([1, 1, 2, 3, 8])))
        elif roll < 0.85:
            ledger = rng.choice(list(world.ledgers.values())[-rng.choice([3, 8, 999]) :])
        else:
            ledger = world.ledger_at(replica.best)
        while rng.random() < 0.5 and (after := world.predict(ledger, rng)):
            ledger = after
        return ledger
