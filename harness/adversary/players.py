"""Dishonest players. Each runs the real program, which misbehaves from a drawn point of a game."""

from collections import defaultdict
from typing import NamedTuple

from harness.adversary.forgeries import fork, made_up
from p2pspite.common import clock
from p2pspite.common.packing import pack
from p2pspite.crypto.identity import Identity
from p2pspite.lan.game.archive import Archive
from p2pspite.lan.game.driver import Driver
from p2pspite.lan.watch.feed import WatcherFeed
from p2pspite.lan.watch.messages import Showing
from p2pspite.protocol import commands as do
from p2pspite.protocol.events import Fed, Send
from p2pspite.protocol.wire.payloads import LeavePayload
from p2pspite.protocol.wire.statements import Position, Say, sign, unsigned
from p2pspite.storage.journal import read_records

HEIGHTS = (0, 0, 1, 3, 6, 8, 10, 13, 1000)  # the last stands for the game's end
# Each kind of trick, and how often it is drawn.
ANYWHERE = {"stall": 1, "dawdle": 1, "hold": 1, "leave": 1, "false leave": 3}
ANYWHERE |= {"hoard": 3, "cheat": 2, "fork": 3}
IN_A_CUP = {"usurp": 1, "shut out": 1, "ignore the organiser": 1, "make up": 1}
IN_A_GANG = {"usurp": 8, "fork": 10}  # where liars may be most of a table


class Trick(NamedTuple):
    kind: str
    liars: tuple
    round: int  # 0 outside a tournament
    height: int


class Seat:
    """One dishonest player's part in one game."""

    def __init__(self, person, driver, node, tricks):
        self.person, self.driver, self.node, self.tricks = person, driver, node, tricks
        self.replica, self.identity = node._replica, person.session._life._network.mesh.identity
        self.opening, self.me = self.replica.opening, self.replica.me
        self.stalls_until, self.hoards = 0.0, False
        self.first = list(read_records(driver._journal.path))[:1]
        self.journal = None  # as it was at the point from which it forks

    @property
    def is_hiding_a_win(self):
        table = self.replica.ledger.table
        winner = table.result.winner if self.hoards and self.replica.ledger.head.is_over else None
        return winner is not None and table.seats[winner].peer == self.me

    def signed(self, kind, position, payload):
        return sign(self.opening, self.identity, unsigned(self.me, kind, position, 0, payload))

    def tell_all(self, statement):
        for peer in set(self.replica.best.members) - {self.me}:
            self.driver._send(peer, pack(["say", statement]))


class Players:
    def __init__(self, scene, publish, terms_to_feed):
        """`publish` is given a liar and a record, and `terms_to_feed` gives a made-up game's."""
        self._seats = {}  # by driver
        self._scene, self._publish, self._terms_to_feed = scene, publish, terms_to_feed
        self._tricks, self._feeders, self._fed = [], set(), set()
        self._tables = defaultdict(dict)  # by game and peer
        scene.hook(Driver, "_do", self._do)
        scene.hook(WatcherFeed, "accept", self._feed)
        scene.hook(Archive, "part", lambda real, *a: b"" if self.hides(a[1]) else real(*a))

    def draw(self, kinds, rounds):
        rng, liars = self._scene.rng, self._scene.liars
        self._feeders = {each for each in liars if rng.random() < 0.5}
        for _ in range(rng.choice([1, 1, 2, 3]) if liars else 0):
            (kind,) = rng.choices(list(kinds), list(kinds.values()))
            is_joint = kind in ("fork", "hoard") or rng.random() < (0.8 if kind == "usurp" else 0.3)
            who = tuple(liars) if is_joint else (rng.choice(liars),)
            height = 0 if kind == "hoard" else rng.choice(HEIGHTS)
            self._tricks.append(trick := Trick(kind, who, rng.choice(rounds), height))
            if kind in ("fork", "make up") and rng.random() < 0.5:  # so that theirs is the only end
                self._tricks.append(trick._replace(kind="stall", height=rng.choice([height, 1000])))

    def hides(self, game):
        """Whether the program that is running has won that game, and keeps it quiet."""
        person = self._scene.here()
        return any(s.person is person and s.is_hiding_a_win for s in self._tables[game].values())

    def second_thoughts(self):
        """For each game, a record in which one of its liars left at the start."""
        for seat in (next(iter(table.values())) for table in self._tables.values() if table):
            own = [seat if peer == seat.me else None for peer in range(len(seat.opening.members))]
            parts = [each and each.identity for each in own], [each and each.first for each in own]
            yield fork(seat.opening, *parts).record()

    async def _do(self, real, driver, node, job):
        if driver not in self._seats:
            self._seats[driver] = self._sit(driver, node)
        if not (seat := self._seats[driver]):
            return await real(driver, node, job)
        head = seat.replica.ledger.head
        for trick in [each for each in seat.tricks if head.is_over or each.height <= head.height]:
            seat.tricks.remove(trick)
            self._scene.note(trick.kind, seat.person.name, f"at height {head.height}")
            getattr(self, f"_{trick.kind.replace(' ', '_')}")(seat)
        if clock.now() < seat.stalls_until and isinstance(job, do.Work):
            return ()
        if clock.now() < seat.stalls_until and isinstance(job, do.Ready | do.Decide):
            seat.driver._on_snapshot.__self__.turns._sent.clear()  # so that it is chosen again
            return ()
        events = await real(driver, node, job)
        if seat.is_hiding_a_win:
            return [each for each in events if not isinstance(each, Send | Fed)]
        return events

    def _sit(self, driver, node):
        person, opening = self._scene.here(), node._replica.opening
        if person.is_honest or node._replica.me is None:
            return None
        tricks = [t for t in self._tricks if person in t.liars and t.round == opening.terms.round]
        seat, send = Seat(person, driver, node, tricks), driver._send
        driver._send = lambda link, data: seat.is_hiding_a_win or send(link, data)
        self._tables[opening.game_id][seat.me] = seat
        return seat

    def _stall(self, seat):
        seat.stalls_until = float("inf")

    def _dawdle(self, seat):
        seat.stalls_until = max(seat.stalls_until, clock.now() + self._scene.rng.choice([3, 12]))

    def _false_leave(self, seat):
        """It keeps its key, and may name a place that is never reached."""
        now = seat.replica.ledger.position
        later = (
            Position(now.epoch, height, bytes(32)) for height in (now.height + 1, 2**31, 2**31)
        )
        place = self._scene.rng.choice([now, now._replace(epoch=now.epoch + 1), *later])
        seat.tell_all(seat.signed(Say.LEAVE, place, LeavePayload(None, ())))
        self._stall(seat)

    def _leave(self, seat):
        seat.driver.submit(do.Leave())

    def _hold(self, seat):
        async def hold():
            seat.driver.submit(do.Hold())
            self._scene.held_at = clock.now()

        for seconds in (0, 1, 40, 70):
            self._scene.later(seconds, hold)

    def _ignore_the_organiser(self, seat):
        if contacts := seat.person.session.life.entrant.contacts:
            contacts.relay = None

    def _hoard(self, seat):
        seat.hoards = True

    def _cheat(self, seat):
        head = seat.replica.ledger.head
        for junk in (b"x", b"y"):
            seat.tell_all(seat.signed(Say.COMMIT, head.at(min(1, head.height)).position, junk))

    def _usurp(self, seat):
        honest = {each.name for each in self._scene.honest}
        members = enumerate(seat.opening.members)
        seat.node._waiting.ruled_out = frozenset(p for p, m in members if m.nickname in honest)

    def _shut_out(self, seat):
        async def turn_away(link, dialled):
            link.send(["twin"])
            return False

        mesh = seat.person.session._life._network.mesh
        mesh._greet = turn_away
        for key in sorted(mesh.linked):
            mesh.drop(key)

    def _fork(self, seat):
        head = seat.replica.ledger.head
        is_midway = head.height and not head.is_over
        seat.journal = list(read_records(seat.driver._journal.path) if is_midway else seat.first)
        liars = {each.name for each in self._scene.liars}
        table = [
            self._tables[seat.opening.game_id].get(p) for p in range(len(seat.opening.members))
        ]
        ready = [each for each in table if each and each.journal]
        if len(ready) == sum(member.nickname in liars for member in seat.opening.members):
            identities = [each and each.identity for each in table]
            forger = fork(seat.opening, identities, [each and each.journal for each in table])
            self._publish(seat.person, forger.record())

    def _make_up(self, seat):
        """With the table's terms, and an honest player's key."""
        keys = [member.key for member in seat.opening.members]
        players = [seat.identity, Identity(), keys[seat.me - 1]]
        self._publish(seat.person, made_up(seat.opening.terms, players).record())

    def _feed(self, real, watcher_feed, link):
        """A watcher is shown a game that was never played at this table."""
        person = self._scene.here()
        if person in self._feeders and watcher_feed not in self._fed:
            self._fed.add(watcher_feed)
            self._scene.note("false feed", person.name)
            me = person.session._life._network.mesh.identity
            forger = made_up(self._terms_to_feed(), [me, Identity()])
            watcher_feed.begin(Showing(forger.opening.data, [[], []], True, True), is_open=True)
            watcher_feed.show(forger.do(do.FeedWatchers())[0].messages)
        real(watcher_feed, link)
