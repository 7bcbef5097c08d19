"""Each check on a tournament's log, met by an entry or a file that only that check refuses."""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from msgspec import structs

from harness.tournament.forging import TABLE, Desk
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.wire.frames import frame, header
from p2pspite.protocol.wire.opening import Opening
from p2pspite.tournament.log import entries
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.entries import (
    NO_PARENT,
    Dealt,
    Dropped,
    Finished,
    FinishedAsVersion1,
    Ousted,
    Paired,
    Request,
    Ruling,
    SignedEntry,
)
from p2pspite.tournament.log.signed_log import TournamentLog

ALL = Paired(((0, 1, 2),), None)
BYE = Paired(((0, 1),), 2)


def deal(*numbers, nonce=0, **terms):
    def entry(log):
        members = [log.entrants[n].as_member(bytes([n, nonce]) * 8) for n in numbers]
        opening = Opening.draw_up(replace(log.terms_of(TABLE), **terms), members)
        return Dealt(TABLE, opening.data)

    return entry


def request(serial=0, lender=""):
    return lambda log: Request.by(Identity(), log.id, "d", False, True, serial, lender)


def offence_in(log, signer, steps):
    for entry in steps:
        assert not log.offence
        entry = entry(log) if callable(entry) else entry
        log.take(SignedEntry.by(signer, log.hashes[-1], entry))
    return log.offence


def under(desk, *, by=None, parent=NO_PARENT, **changes):
    charter = structs.replace(desk.log.charter, **changes)
    return TournamentLog(SignedEntry.by(by or desk.signer, parent, charter))


@pytest.mark.parametrize(
    ("offence", "size", "steps"),
    [
        ("did not ask for", 3, [request(serial=1)]),
        ("a round too many", 3, [ALL, ALL, ALL]),
        ("leaves an entrant out", 3, [Paired(((0, 1),), None)]),
        ("too large", 2, [ALL]),
        ("bye that was not due", 3, [BYE]),
        ("bye that was not due", 2, [BYE, BYE]),
        ("no table of this round", 3, [ALL, ALL, deal(0, 1, 2)]),
        ("on other terms", 3, [ALL, deal(0, 1, 2, hints=False)]),
        ("among others", 3, [ALL, deal(0, 1)]),
        ("a second deal", 3, [ALL, deal(0, 1, 2), deal(0, 1, 2, nonce=1)]),
        ("nonce again", 3, [ALL, deal(0, 1, 2), Ousted(TABLE, 2, ""), deal(0, 1)]),
        ("on somebody who is not at", 2, [BYE, Ousted(TABLE, 2, "")]),
        ("for somebody who is not at", 2, [BYE, Ruling(TABLE, 2, "")]),
        ("never entered", 3, [Dropped(3, False)]),
        ("another version", 3, [FinishedAsVersion1(())]),
        ("a second charter", 3, [lambda log: log.charter]),
    ],
)
def test_an_entry_out_of_order_is_an_offence(tmp_path, offence, size, steps):
    desk = Desk(tmp_path, rounds=2, size=size, plays_off=False)
    assert offence in offence_in(desk.log, desk.signer, steps)


def test_an_entry_beyond_the_limit_or_against_the_terms_is_an_offence(tmp_path):
    desk = Desk(tmp_path, "")
    crowd = [request()] * (entries.MAX_ENTRANTS + 1)
    assert "beyond the limit" in offence_in(under(desk), desk.signer, crowd)
    unlent = under(desk, terms=replace(desk.log.terms, lending=False).to_wire())
    assert "lent seats are refused" in offence_in(unlent, desk.signer, [request(lender="a")])


def test_nothing_follows_the_end_and_only_the_end_follows_a_full_log(tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("p2pspite.tournament.log.signed_log.MAX_LOG", len(desk.log.entries))
        with pytest.raises(Malformed, match="after the tournament's end"):
            desk.log.check(ALL)
        desk.sign(Finished((), ()))
    with pytest.raises(Malformed, match="after the tournament's end"):
        desk.log.check(ALL)


def test_a_charter_must_be_its_organisers_first_entry_and_fit_its_rules(tmp_path):
    desk = Desk(tmp_path, "")
    for forged in ({"by": Identity()}, {"parent": b"x" * 32}):
        with pytest.raises(Malformed, match="has not signed"):
            under(desk, **forged)
    with pytest.raises(Malformed, match="too large for the rules"):
        under(desk, table_size=desk.log.terms.rules.most_seats + 1)


def test_a_log_that_is_not_there_or_lacks_an_entry_does_not_open(tmp_path):
    with pytest.raises(SpiteError, match="there is no such file"):
        disk.read_log(tmp_path)
    charter, _, *rest = map(frame, Desk(tmp_path).log.entries)
    data = header("tournament", disk.VERSION) + b"".join([charter, *rest])
    (tmp_path / disk.LOG_NAME).write_bytes(data)
    with pytest.raises(SpiteError, match="an entry is missing"):
        disk.read_log(tmp_path)


def test_a_log_that_cannot_be_read_is_named_with_the_cause(tmp_path):
    folder, denied = Desk(tmp_path).store.folder, PermissionError(13, "Permission denied")
    with (
        mock.patch.object(Path, "open", side_effect=denied),
        pytest.raises(SpiteError, match=r"Cannot read .*tournament.log: Permission denied"),
    ):
        disk.read_log(folder)
