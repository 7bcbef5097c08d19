"""Fuzz targets for the small stored files. Each starts from a sample. Checksums are made anew."""

import json
import os
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, pack, unpack
from p2pspite.protocol.wire.frames import frame, header, read_frames
from p2pspite.storage import holdups, invitations, local_record, settings
from p2pspite.tournament.entrant import ticket

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
_JSON = {"guests": "guests-v*.json", "holdup": "holdup-v*.json", "local": "local-record-v*.spite"}


class StoredTargets:
    NAMES = (*_JSON, "ticket", "settings")

    def samples(self, name):
        if name == "settings":
            return [settings._template().encode(), b'"PACE" = 2 # slow\nnickname = """A"""\n']
        if name == "ticket":
            files = (path.read_bytes() for path in sorted(SAMPLES.glob("*/*.entrant")))
            return [pack(next(read_frames(data, "entrant", ticket.VERSION))[0]) for data in files]
        return [pack(json.loads(path.read_bytes())) for path in sorted(SAMPLES.glob(_JSON[name]))]

    def guests(self, data):
        def with_check(content):
            with suppress(msgspec.ValidationError):
                if (stored := msgspec.convert(content, invitations.GuestList)).check:
                    return content | {"check": invitations._check(stored)}
            return content

        with _stored(lambda: invitations.guest_list_path("x"), _as_json(data, with_check)):
            return bool(invitations.read_guest_list("x"))
        return False

    def holdup(self, data):
        with _stored(lambda: holdups.holdup_path(b"x", 0), _as_json(data, dict)):
            return bool(holdups.read_holdup(holdups.holdup_path(b"x", 0)))
        return False

    def local(self, data):
        def with_checksum(content):
            content.pop("checksum", None)
            return content | {"checksum": local_record._checksum(content)}

        with _stored(
            lambda: settings.home() / "a-bots-b.spite", _as_json(data, with_checksum)
        ) as path:
            record = local_record.read_local_record(path)
            record.outcome()
            record.write(path)
            assert local_record.read_local_record(path).moves == record.moves
            return True
        return False

    def ticket(self, data):
        with suppress(Malformed):
            data = header("entrant", ticket.VERSION) + frame(unpack(data))
        with _stored(lambda: ticket.ticket_path(settings.home() / "cup", bytes(32)), data):
            return bool(ticket.read_ticket(settings.home() / "cup", bytes(32)).nonce)
        return False

    def settings(self, data):
        """Whatever can be read can be changed."""
        with _stored(settings.settings_path, data):
            before = settings.load_settings()
            try:
                settings.remember(pace=7, bell=False)
                assert vars(settings.load_settings()) == vars(before) | {"pace": 7, "bell": False}
            except SpiteError as error:
                raise AssertionError("a sound file was not changed") from error
            return True
        return False


def _as_json(data, mend):
    """Bytes that are not a packed map are the file itself."""
    with suppress(Malformed, TypeError):
        if type(content := unpack(data)) is dict:
            return json.dumps(mend(content)).encode()
    return data


@contextmanager
def _stored(path_of, data):
    """In a new data folder. The product's own errors are let pass."""
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, P2PSPITE_HOME=home),
        mock.patch("p2pspite.system.files.sync"),
        suppress(SpiteError),
    ):
        (path := path_of()).parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        yield path
