"""A small tournament, with dishonest entrants or a dishonest organiser, and honest trouble."""

import asyncio
from functools import partial

from harness.adversary.cup_promises import CupPromises
from harness.adversary.organisers import LyingOrganiser
from harness.adversary.players import ANYWHERE, IN_A_CUP, IN_A_GANG, Players
from harness.adversary.scene import NAMES, PATIENCE
from harness.adversary.troubles import Troubles
from harness.tournament.club import enter, organise, resume
from p2pspite.protocol.records.audit import audit, read_opening
from p2pspite.protocol.wire.opening import NONCE_SIZE
from p2pspite.session.commands import WatchTable
from p2pspite.tournament.entrant.contacts import Contacts
from p2pspite.tournament.links.messages import Endorsement, Seated
from p2pspite.tournament.log.entries import Fixture, RecordClaim, Request
from p2pspite.tournament.results.findings import finding_in
from p2pspite.tournament.results.store import TournamentStore
from p2pspite.tournament.resumable import resumable_tournaments

# Entrants, the size of a table, and rounds.
SHAPES = ((3, 2, 1), (3, 2, 2), (3, 2, 2), (4, 2, 1), (3, 3, 1), (3, 3, 1), (3, 3, 1), (5, 3, 1))
SHAPES += ((4, 2, 2), (3, 3, 2))
KEPT_FOR = (0, 0, 3, 10, None)  # before a forged record is shown; None is until after the end


class Cup:
    def __init__(self, scene, witness):
        self._scene, self._witness, rng = scene, witness, scene.rng
        count, self._size, self._rounds = rng.choice(SHAPES)
        liars = rng.sample(
            NAMES[:count], rng.choice([0, 1, 1, 2] if self._size == 2 else [1, 2, 2])
        )
        self._entrants = scene.cast(NAMES[:count], liars)
        self._plays = rng.random() < 0.5
        if self._plays:
            organiser = rng.choice([*scene.honest, *scene.honest, *self._entrants])
        else:
            (organiser,) = scene.cast(["org"], ["org"] * (rng.random() < 0.2))
        self._organiser = witness.has_chosen_the_terms = organiser
        organiser.is_script = False
        self._lying = None if organiser.is_honest else LyingOrganiser(scene, organiser)
        self._players = Players(scene, self._publish, self._terms_to_feed)
        gang = IN_A_GANG if self._size == 3 and len(liars) > 1 else {}
        self._players.draw(ANYWHERE | IN_A_CUP | gang, range(1, self._rounds + 1))
        self._troubles = Troubles(scene, lambda: self._promises.log.is_over)
        self._promises = CupPromises(scene, witness, organiser)
        self._forged, self._hoarded = [], set()
        unsaid = rng.choices([None, Endorsement, Seated], [14, 5, 1], k=len(liars))
        self._unsaid = dict(zip(liars, unsaid, strict=True))
        self._nonce = rng.randbytes(NONCE_SIZE) if rng.random() < 0.04 else None
        scene.hook(TournamentStore, "add_record", self._add_record)
        scene.hook(Contacts, "tell_organiser", self._tell_organiser)

    async def play(self):
        scene, organiser, rng = self._scene, self._organiser, self._scene.rng
        shape = len(self._entrants), self._rounds, self._size
        chosen = {"plays": self._plays, "plays_off": rng.random() < 0.1, "name": organiser.name}
        chosen |= {"pace": rng.choice([0, 0.2, 0.5]), "patience": PATIENCE}
        organiser.come_back = partial(organiser.start, organise, scene.hall, *shape, **chosen)
        organiser.come_back()
        for person in self._entrants:
            if person is not organiser:
                person.come_back = partial(self._enter, person)
                person.come_back()
        await organiser.seat.until(lambda: organiser.seat.events("round"))
        self._draw_events(within=4 + 8 * self._rounds)
        while not self._promises.is_settled():
            self._witness.look()
            self._pass_the_time()
            self._promises.look()
            await asyncio.sleep(1)
        self._witness.look()

    def check(self):
        self._promises.check([*self._forged, *self._players.second_thoughts()])

    def _enter(self, person):
        with self._scene.hall.on(person.name):
            way = resume if resumable_tournaments() else enter
        person.start(way, self._scene.hall, person.name)

    def _draw_events(self, within):
        scene, rng = self._scene, self._scene.rng
        if self._lying:
            self._lying.begin(within)
        for person in rng.choices(scene.honest, k=rng.choice([0, 0, 1, 1, 2])):
            kinds = [
                "crash",
                "outage",
                "full disk",
                *["damage"] * 2 * (person is not self._organiser),
            ]
            self._troubles.draw(person, kinds, within, [1, 2, 5, 5, 30])
        if self._organiser.is_honest and rng.random() < 0.15:
            self._troubles.draw(self._organiser, ["outage"], within, [10, 35])
        for person in self._entrants:
            if not person.is_honest and rng.random() < 0.15:
                scene.later(rng.uniform(0, within), self._ask_at_length, person)
            if not person.is_honest and person is not self._organiser and rng.random() < 0.1:
                self._troubles.draw(person, ["crash", "outage"], within, [5, 15, 30])

    def _pass_the_time(self):
        """Whoever has no game watches one. One who could not find the tournament looks again."""
        for person in self._entrants:
            if person.is_honest and person.is_running and not person.is_script:
                person.attempt(WatchTable(self._scene.rng.randrange(2)))
            elif not (person.is_running or person.is_down or person.session.life.store):
                person.was_away = True
                person.come_back()

    def _terms_to_feed(self):
        log = self._promises.log
        return log.terms_of(Fixture(len(log.rounds) + 1, 0))

    async def _ask_at_length(self, person):
        if person.is_down or not person.session.life.store:
            return
        session, length = person.session, self._scene.rng.choice([0, 21, 140_000, 140_000])
        log, entrant = session.life.store.log, session.life.entrant
        if entrant.number is None:
            return
        line = log.entrants[entrant.number]
        self._scene.note("long request", person.name, length)
        asked = line.name, False, not line.is_in, line.serial, "x" * length
        with self._scene.hall.on(person.name):
            entrant.contacts.tell_organiser(Request.by(session.life._me, log.id, *asked))

    def _tell_organiser(self, real, contacts, message):
        person = self._scene.here()
        if isinstance(message, Seated) and self._nonce and not person.is_honest:
            message = Seated(message.round, self._nonce)  # every liar's, in every round
        if type(message) is not self._unsaid.get(person.name):
            real(contacts, message)

    async def _add_record(self, real, store, data, claim=None):
        if claim or not self._players.hides(game := read_opening(data).game_id):
            await real(store, data, claim)
        elif game not in self._hoarded:
            self._hoarded.add(game)
            self._publish(self._scene.here(), data, after_a_ruling=True)

    def _publish(self, person, record, *, after_a_ruling=False):
        self._forged.append(record)
        if (seconds := self._scene.rng.choice(KEPT_FOR)) is not None:
            self._scene.later(seconds, self._show, person, record, after_a_ruling)

    async def _show(self, person, record, after_a_ruling):
        """Its program offers the record, whatever its own store makes of it."""
        since = len(self._promises.log.ruled)
        while person.is_down or (after_a_ruling and len(self._promises.log.ruled) == since):
            await asyncio.sleep(0.5)
        if not (store := person.session.life.store):
            return
        finding = finding_in(audit(record), store.log)
        claim = finding.claim if finding else RecordClaim(store.log.fixtures()[-1], bytes(32))
        store.paths[claim] = path = person.folder / f"{claim.mark.hex()}.spite"
        path.write_bytes(record)
        self._promises.note_offer(person, record)
        self._scene.note("record shown", person.name)
        with self._scene.hall.on(person.name):
            store._work_out()
