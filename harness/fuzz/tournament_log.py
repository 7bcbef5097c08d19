"""The fuzz target for a tournament's log, whose organiser signs whatever it is given."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

from harness.seeding import seeded_secrets
from harness.tournament.forging import TABLE, Desk
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, pack, unpack
from p2pspite.common.shapes import decode, shaped
from p2pspite.protocol.wire.frames import frame, header
from p2pspite.tournament.log import entries
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.entries import Dropped, Finished, Ousted, Paired, Request, Ruling
from p2pspite.tournament.results import reports
from p2pspite.tournament.results.store import TournamentStore


class LogTargets:
    NAMES = ("log",)

    def __init__(self):
        with tempfile.TemporaryDirectory() as folder, seeded_secrets("log"):
            self.desk = desk = Desk(Path(folder), rounds=2)
            desk.deal()
            for entry in (
                Ousted(TABLE, 2, "stalled"),
                Ruling(TABLE, 0, "no result came"),
                Dropped(2, False),
                Paired(((0, 1),), None),
                Ruling(TABLE._replace(round=2), 1, "no result came"),
                Paired(((0, 1),), None),
                Finished((), ((0, bytes(64)),)),
            ):
                desk.sign(entry)

    def samples(self, name):
        bodies = [unpack(signed.body) for signed in self.desk.log.entries]
        return [pack(bodies[:count]) for count in (1, 5, 8, 9, 11, len(bodies))]

    def log(self, data):
        """Entries, through the folder's reader and on to all that is shown of them."""
        try:
            bodies = decode(data, list)
        except Malformed:
            return False
        signed = []
        for body in bodies[:40]:
            parent = signed[-1].hash if signed else entries.NO_PARENT
            body = self._as_asked(body, signed[0].hash) if signed else body
            signed.append(entries.SignedEntry.by(self.desk.signer, parent, body))
        with tempfile.TemporaryDirectory() as folder:
            start = header("tournament", disk.VERSION)
            Path(folder, disk.LOG_NAME).write_bytes(start + b"".join(map(frame, signed)))
            try:
                store = TournamentStore.checked_afresh(Path(folder))[0]
            except SpiteError:
                return False
        rounds = range(1, len(store.log.rounds) + 1)
        shown = [reports.round_news(store.log, number, 0) for number in rounds]
        shown += [reports.tournament_state(store, 0), reports.final_news(store)]
        assert not re.search(r"[^\\]\\x1b", repr(shown)), "an escape reaches the screen"
        return not store.log.offence

    def _as_asked(self, body, tournament):
        """The entrants are in league with the organiser."""
        with suppress(Malformed):
            asked = shaped(body, Request)
            for who in (who for who in self.desk.identities if who.key == asked.key):
                says = asked.name, asked.is_bot, asked.enters, asked.serial, asked.lender
                return Request.by(who, tournament, *says)
        return body
