"""A dishonest organiser: the real program, with more things that it is willing to sign."""

from contextlib import suppress

from msgspec import structs

from harness.protocol.party import opening_of_version
from p2pspite.protocol.wire.opening import Opening
from p2pspite.tournament.links.exchange import Exchange
from p2pspite.tournament.links.messages import LogPart
from p2pspite.tournament.log.entries import Dealt, Finished, Ousted, Ruling, SignedEntry
from p2pspite.tournament.organiser.organiser import Organiser, Unsignable

LIES = ("false ruling", "false ousting", "two logs", "early end", "older deal", "other winners")


class LyingOrganiser:
    def __init__(self, scene, person):
        self._scene, self._person = scene, person
        self._lies = scene.rng.sample(LIES, scene.rng.choice([1, 1, 2]))
        scene.hook(Organiser, "_sign", self._sign)
        if "other winners" in self._lies:
            scene.hook(Exchange, "_have", self._hide_the_records)

    def begin(self, within):
        for lie in self._lies:
            self._scene.later(self._scene.rng.uniform(0, within), self._tell, lie)

    async def _tell(self, lie):
        desk, rng = self._person.session.life.organiser, self._scene.rng
        log = desk._log
        if log.is_over or lie not in LIES[:4]:
            return
        self._scene.note(f"organiser: {lie}")
        table = rng.choice(log.fixtures())
        one, other = rng.sample(log.seating(table), 2)
        if lie == "early end":
            desk.finish()
        elif lie == "false ousting":
            desk._sign(Ousted(table, one, "did not move"))
        else:
            forked = SignedEntry.by(desk._identity, log.hashes[-1], Ruling(table, other, ""))
            if lie == "two logs":
                desk._mesh.send(rng.choice(log.entrants).key, LogPart((forked,)))
            desk._sign(Ruling(table, one, "no result came"))

    def _sign(self, real, desk, entry):
        if isinstance(entry, Dealt) and "older deal" in self._lies:
            self._lies.remove("older deal")
            self._scene.note("organiser: older deal")
            fair = Opening(entry.opening)
            entry = Dealt(entry.fixture, opening_of_version(2, fair.terms, fair.members).data)
        if isinstance(entry, Finished) and "other winners" in self._lies:
            self._scene.note("organiser: other winners")
            for table, result in list(desk._store.results.items()):
                loser = min(set(desk._log.seating(table)) - {result.winner})
                with suppress(Unsignable):
                    real(desk, Ruling(table, loser, "no result came"))
            entry = Finished((), entry.endorsed)
        real(desk, entry)

    def _hide_the_records(self, real, exchange):
        is_its_own = exchange.mesh.identity.key == exchange._store.log.charter.organiser
        return structs.replace(real(exchange), records=()) if is_its_own else real(exchange)
