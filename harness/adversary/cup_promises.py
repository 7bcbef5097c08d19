"""What a tournament promises its honest entrants. Nothing here knows which misdeeds were drawn."""

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.net.link import SILENCE
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.records.conflicts import convicted_by
from p2pspite.storage.lan_record import audit_file
from p2pspite.tournament.entrant.machine import WAIT_FOR_RECORDS
from p2pspite.tournament.log.entries import Ruling
from p2pspite.tournament.log.folder import read_log
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.results.outcomes import is_endorsed
from p2pspite.tournament.results.reports import players_as_json
from p2pspite.tournament.results.store import TournamentStore

LONGEST_STANDSTILL = 100  # the time for a move, and then the time to link up and to rule
TIME_TO_FETCH = 2
TIME_TO_COMPARE = 25  # after an end that is not endorsed


class CupPromises:
    def __init__(self, scene, witness, organiser):
        self.log = None  # the organiser's
        self._scene, self._witness, self._organiser = scene, witness, organiser
        self._signed_at = self._unsettled_at = clock.now()
        self._length_read = 0
        self._offered = []  # records, each with when and by whom
        scene.hook(Organiser, "_sign", self._sign)

    def _sign(self, real, desk, entry):
        real(desk, entry)
        self.log, self._signed_at = desk._log, clock.now()
        if self.log.rounds:
            self._scene.note(f"signed: {type(entry).__name__}", getattr(entry, "why", ""))
        cut_for = clock.now() - self._scene.cut_since.get(self._organiser, clock.now())
        if cut_for > SILENCE + 1 and not hasattr(entry, "signature"):
            self._witness.broken.append(f"a cut-off organiser signs {type(entry).__name__}")

    def note_offer(self, person, record):
        self._offered.append((clock.now(), person, audit(record)))

    def look(self):
        scene, organiser = self._scene, self._organiser
        if any(each.is_down for each in scene.people.values()):
            return
        if organiser.is_honest and self._length_read != len(self.log.entries):
            self._length_read = len(self.log.entries)
            self._read_back(organiser.session.life.store)
        for person in {*scene.honest, organiser}:
            if not person.is_running and (error := person.seat.task.exception()):
                assert person.session.life.store.log.offence, (
                    f"{person.name}'s program stops: {error!r}"
                )
        events = self._signed_at, self._witness.moved_at, scene.calm_since, scene.held_at
        still = clock.now() - max(events)
        assert still < LONGEST_STANDSTILL, "the tournament stands still, and nobody loses for it"

    def is_settled(self):
        """Whether every honest peer has the end, and has had time to compare if that is needed."""
        honest = self._scene.honest
        stores = [None if each.is_down else each.session.life.store for each in honest]
        if not all(each and self._has_all_it_will_get(each) for each in stores):
            self._unsettled_at = clock.now()
            return False
        is_sure = all(s.is_final for s in stores) or all(s.log.offence for s in stores)
        return is_sure or clock.now() - self._unsettled_at > TIME_TO_COMPARE

    def _has_all_it_will_get(self, store):
        """A dishonest organiser's end may name a record that nobody has. It is then not final."""
        is_late = clock.now() - self._signed_at > WAIT_FOR_RECORDS
        is_kept_back = store.log.finish and is_late and not self._organiser.is_honest
        return store.is_complete or store.log.offence or is_kept_back

    def check(self, late_records):
        """An end that is not endorsed can be changed by a record that some have yet to fetch."""
        honest = self._scene.honest
        held = [each.session.life.store for each in honest]
        if any(each.log.offence for each in held):
            assert not self._organiser.is_honest, "an honest organiser is said to have lied"
            for store in held:
                self._read_back(store)
            return self._scene.note("stopped by a proof")
        store = held[0]
        signed = is_endorsed(store.log, store.results, dict(store.log.finish.endorsed))
        is_agreed = signed if self._organiser.is_honest else store.is_final
        self._scene.note("endorsed" if is_agreed else "not endorsed")
        for person, own in zip(honest, held, strict=True):
            self._check_tables(own)
            offline = self._offline(own)
            assert (offline.results, offline.is_final) == (own.results, own.is_final), (
                f"{person.name}'s folder gives other results than her screen"
            )
            if is_agreed or not self._offered:
                assert players_as_json(own) == players_as_json(store), "honest peers disagree"
        self._check_order(store)
        if is_agreed and late_records:
            for number, record in enumerate(late_records):
                (store.folder / f"{self._scene.rng.choice('az')}-{number}.spite").write_bytes(
                    record
                )
            assert self._offline(store).results == store.results, "a late record changes the end"
        return None

    def _check_order(self, store):
        """A folder is read in the order of its names. Before the end, nothing says what to keep."""
        log = TournamentLog(store.log.entries[0])
        for signed in store.log.entries[1:-1]:
            log.take(signed)
        (reopened := TournamentStore(log, store.folder))._read_records()
        for table in log.fixtures():
            is_same = reopened.case_at(table).convicted == store.case_at(table).convicted
            assert is_same, "a folder that is opened again convicts others than before"

    def _read_back(self, store):
        try:
            read_log(store.folder)
        except SpiteError as error:
            why = str(error).replace(f"{store.folder}/", "")
            raise AssertionError(f"a log cannot be read back: {why}") from None

    def _offline(self, store):
        self._read_back(store)
        return TournamentStore.checked_afresh(store.folder)[0]

    def _check_tables(self, store):
        log = store.log
        people = [self._scene.people[line.name] for line in log.entrants]
        for table in log.fixtures():
            convicted = {people[number] for number in store.case_at(table).convicted}
            assert not any(each.is_honest for each in convicted), "an honest player is convicted"
            seated = {people[number] for number in log.seating(table)}
            ids = [deal.game_id for deal in log.deals.get(table, ())]
            games = [self._witness.games[id_] for id_ in ids if id_ in self._witness.games]
            result = store.results.get(table)
            winner = None if not result or result.winner is None else people[result.winner]
            if self._organiser.is_honest:
                is_ruled = table in log.rulings or table in log.ousted or len(ids) > 1
                self._check_winner(winner, seated, games, convicted, is_ruled)
                assert winner not in self._convicted_at(table, store), "a proven forger wins"
            elif self._has_an_honest_majority(people) and all(p.is_present for p in seated):
                for game in games:
                    if game.winners and all(now.is_confirmed for now in game.seen_by.values()):
                        assert {winner} == game.winners, "an organiser overturns a signed result"
        if self._organiser.is_honest:
            for ruling in log.ruled:
                if not isinstance(ruling, Ruling):
                    person = people[ruling.entrant]
                    assert not person.is_present, f"{person.name} is there, and is ruled out"

    def _convicted_at(self, table, store):
        """By its records, beside any that the organiser had time to fetch before the end."""
        for at, person, offered in self._offered:
            is_in_time = at < self._signed_at - TIME_TO_FETCH
            if is_in_time and not (person.troubles or self._organiser.troubles):
                held = (audit_file(path) for c, path in store.paths.items() if c.fixture == table)
                for own in (each for each in held if each.opening.data == offered.opening.data):
                    peers = convicted_by([own, offered])
                    yield from (self._scene.people[own.opening.members[p].nickname] for p in peers)

    def _has_an_honest_majority(self, people):
        return 2 * sum(each.is_present for each in people) > len(people)

    def _check_winner(self, winner, seated, games, convicted, is_ruled):
        """An honest player who is there wins what she has won, and loses only by play."""
        present = {each for each in seated if each.is_present}
        given = set().union(*(game.winners for game in games))
        name = winner.name if winner else "nobody"
        if given & present or present == seated:
            assert {winner} == given - convicted, (
                f"{name} wins a table whose game gave another result"
            )
        elif present and winner not in present:
            if any(each.troubles for each in present):  # she may have missed the last move
                given = given.union(*(game.winners_to_liars for game in games))
            elif not is_ruled:  # it was kept from her, but the record came before any ruling
                given = given.union(*(game.winners_among_all for game in games))
            is_by_play = winner in given or given & convicted
            assert is_by_play, f"{name} wins a table at which an honest player was never beaten"
