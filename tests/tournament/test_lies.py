"""An organiser, an entrant or a follower with a modified program."""

import asyncio
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from harness.lan.room import playing, refusal
from harness.protocol.party import opening_of_version
from harness.tournament.club import SCRIPT, enter, in_round, one_result, organise, rulings
from harness.tournament.forging import game_among
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import decode
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.wire.opening import Opening
from p2pspite.session import commands
from p2pspite.storage.home import StorageError
from p2pspite.storage.lan_record import audit_file, keep_record
from p2pspite.tournament.links.exchange import Exchange
from p2pspite.tournament.links.messages import LogPart, Whereabouts
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.entries import (
    Dealt,
    Finished,
    FinishedAsVersion1,
    Fixture,
    Ousted,
    Paired,
    Request,
    Ruling,
    SignedEntry,
)
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.results.reports import players_as_json
from p2pspite.tournament.results.store import TournamentStore

NAMES = ("ann", "bob", "cy", "dee")


def four(hall, rounds=1, **chosen):
    rules = hall.rules_with(turn_limit=12)
    organiser = organise(hall, 4, rounds, plays=False, unattended=True, rules=rules, **chosen)
    return organiser, [enter(hall, name, **SCRIPT) for name in NAMES]


def tell_only_of_table_mates(organiser):
    entrants, book = organiser._log.entrants, organiser._mesh.book
    for table in organiser._log.rounds[0].tables if organiser._log.rounds else ():
        known = (book[each.key] if n in table else [] for n, each in enumerate(entrants))
        news = Whereabouts(tuple(known))
        for number in table:
            organiser._mesh.send(entrants[number].key, news)


def true_winners(store):
    tables = (audit_file(path).ledger.table for path in store.paths.values())
    return sorted(t.seats[t.result.winner].name for t in tables if t.result.winner is not None)


@playing
async def test_an_organiser_who_hides_every_record_and_rules_for_the_losers_changes_nothing(
    hall, monkeypatch
):
    honest_sign, honest_have = Organiser._sign, Exchange._have

    def sign(organiser, entry):
        if isinstance(entry, Finished):
            for fixture, result in list(organiser._store.results.items()):
                loser = min(set(organiser._log.seating(fixture)) - {result.winner})
                honest_sign(organiser, Ruling(fixture, loser, "no result came"))
            entry = Finished((), entry.endorsed)
        honest_sign(organiser, entry)

    def have(exchange):
        is_organiser = exchange.mesh.identity.key == exchange._store.log.charter.organiser
        return structs.replace(honest_have(exchange), **{"records": ()} if is_organiser else {})

    monkeypatch.setattr(Organiser, "_tell_whereabouts", tell_only_of_table_mates)
    monkeypatch.setattr(Organiser, "_sign", sign)
    monkeypatch.setattr(Exchange, "_have", have)
    organiser, seats = four(hall)
    players = await one_result(*seats)
    winners = true_winners(organiser.session.life.store)
    assert winners and sorted(name for name in players if players[name]["wins"]) == winners
    assert all("A signed result overrides it" in words for words in rulings(seats[0]))
    assert len(rulings(seats[0])) == 2
    assert "Too few entrants have signed" in seats[0].state.tournament.warning


@playing
async def test_an_organiser_who_shows_two_logs_is_proven_to_have(hall):
    organiser, seats = four(hall, 2, pace=0.5)
    await in_round(seats[0], 1)
    desk, log = organiser.session.life.organiser, organiser.session.life.store.log
    one, other = (Ruling(Fixture(1, 0), n, "") for n in log.rounds[0].tables[0])
    forked = SignedEntry.by(desk._identity, log.hashes[-1], other)
    desk._exchange._tell = lambda: None
    desk._exchange._send_log = lambda key, theirs: None
    desk._sign(one)
    for number, entrant in enumerate(log.entrants):
        desk._mesh.send(entrant.key, LogPart((forked if number else log.entries[-1],)))
    for seat in (*seats, organiser):
        assert "has signed two different logs" in await refusal(seat)
        assert (
            "two different"
            in TournamentStore.checked_afresh(seat.session.life.store.folder)[0].log.offence
        )


@playing
async def test_what_no_honest_organiser_signs_is_an_offence_and_a_forgery_is_refused(hall):
    organiser, seats = four(hall, 2, pace=1)
    await seats[0].until(lambda: seats[0].events("move"))
    signer, entries = (
        organiser.session.life.organiser._identity,
        organiser.session.life.store.log.entries,
    )
    ann = organiser.session.life.store.log.entrants[0]

    def after_the_first_round():
        log = TournamentLog(entries[0])
        assert all(log.take(signed) for signed in entries[1:])
        return log

    mine = Request.by(Identity(), entries[0].hash, ann.name, False, False, 1)
    outsider = min(set(range(4)) - set(after_the_first_round().rounds[0].tables[0]))
    table, deal = Fixture(1, 0), after_the_first_round().deal_at(Fixture(1, 0))
    fresh = [member._replace(nonce=bytes([n]) * 16) for n, member in enumerate(deal.members)]
    renamed = [fresh[0]._replace(nickname="x"), fresh[1]]
    for entry, words in [
        (Dealt(table, Opening.draw_up(deal.terms, fresh).data), "a second deal"),
        (Dealt(table, Opening.draw_up(deal.terms, renamed).data), "others than were paired"),
        (Dealt(table, Opening.draw_up(replace(deal.terms, pace=9), fresh).data), "other terms"),
        (Dealt(Fixture(1, 1), deal.data), "others than were paired"),
        (Dealt(Fixture(2, 0), deal.data), "no table of this round"),
        (Ousted(table, outsider, ""), "not at that table"),
        (FinishedAsVersion1(()), "another version"),
        (Paired(((0, 1),), None), "leaves an entrant out"),
        (Paired(((0, 1), (1, 2)), 3), "seats one twice"),
        (Paired(((0, 1, 2, 3),), None), "too large"),
        (Ruling(Fixture(1, 0), outsider, ""), "not at that table"),
        (structs.replace(mine, key=ann.key), "did not ask for"),
        (decode(entries[1].body, Request), "did not ask for"),
    ]:
        log = after_the_first_round()
        with pytest.raises(Malformed, match="has not signed"):
            log.take(SignedEntry.by(Identity(), log.hashes[-1], entry))
        assert log.take(SignedEntry.by(signer, log.hashes[-1], entry))
        assert words in log.offence and len(log.entries) == len(entries)


@playing
async def test_what_an_organiser_could_not_store_reaches_nobody(hall, monkeypatch):
    organiser, seats = four(hall, pace=1)
    await seats[0].until(lambda: seats[0].events("move"))
    stored = len(seats[0].session.life.store.log.entries)

    def full(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(disk, "write_log", full)
    organiser.session.do(commands.RuleOn(0, None))
    assert "disk is full" in await refusal(organiser)
    await asyncio.sleep(2)
    assert {len(seat.session.life.store.log.entries) for seat in seats} == {stored}


@playing
async def test_a_record_counts_once_and_only_for_its_own_table(hall, tmp_path):
    organiser, seats = four(hall)
    first = await one_result(organiser, *seats)
    old = organiser.session.life.store
    organiser, seats = four(hall, 2)
    second = await one_result(organiser, *seats)
    store = organiser.session.life.store
    assert store.log.id != old.log.id and first.keys() == second.keys()
    folder = Path(shutil.copytree(store.folder, tmp_path / "copy"))
    early, *_, late = (folder / path.name for path in sorted(store.paths.values()))
    shutil.copy(early, folder / "again.spite")
    shutil.copy(min(old.paths.values()), folder / "old.spite")
    checked, strays, _ = TournamentStore.checked_afresh(folder)
    assert players_as_json(checked) == list(second.values()) and strays == [folder / "old.spite"]
    shutil.copy(early, late)
    checked, *_ = TournamentStore.checked_afresh(folder)
    assert not checked.is_complete and not checked.is_final
    path = folder / "tournament.log"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(SpiteError, match="cut short"):
        TournamentStore.checked_afresh(folder)


@pytest.mark.parametrize("lender", [21, 100_000, 140_000])
@playing
async def test_a_long_request_is_never_signed(hall, lender):
    organiser, seats = four(hall, pace=0.2)
    await in_round(seats[0], 1)
    mal = enter(hall, "mal", plays=False)
    await mal.until(
        lambda: (e := mal.session.life.entrant) and e.contacts and e.contacts.links().has_the_log
    )
    contacts, store = mal.session.life.entrant.contacts, organiser.session.life.store
    me = contacts.exchange.mesh.identity
    contacts.tell_organiser(Request.by(me, store.log.id, "m", False, True, 0, "x" * lender))
    assert len(await one_result(organiser, *seats)) == 4
    assert len(TournamentStore.checked_afresh(store.folder)[0].log.entrants) == 4


@playing
async def test_nothing_is_signed_that_could_not_be_read_back(hall):
    organiser, _seats = four(hall, pace=1)
    await in_round(organiser, 1)
    for unreadable in (Ruling(Fixture(1, 0), None, "x" * 140_000), Finished((), ((99, b""),))):
        with pytest.raises(SpiteError, match="wrong shape"):
            organiser.session.life.organiser._sign(unreadable)
    assert not TournamentStore.checked_afresh(organiser.session.life.store.folder)[0].log.is_over


@playing
async def test_a_made_up_record_with_her_next_tables_terms_keeps_nobody_from_it(hall):
    organiser, seats = four(hall, 2, pace=0.2)
    await in_round(seats[0], 1)
    for table in range(2):
        terms = organiser.session.life.store.log.terms_of(Fixture(2, table))
        with hall.on("ann"):
            keep_record(f"fed-{table}.spite", game_among(terms, Identity(), Identity()))
    players = await one_result(organiser, *seats)
    assert players["ann"]["games"] == 2 and not rulings(organiser)


@playing
async def test_nobody_begins_a_game_of_an_earlier_version_that_an_organiser_deals(
    hall, monkeypatch
):
    older = staticmethod(lambda terms, members: opening_of_version(2, terms, members))
    monkeypatch.setattr(
        "p2pspite.tournament.organiser.referee.Opening", type("O", (), {"draw_up": older})
    )
    organiser, seats = four(hall)
    await one_result(organiser, *seats)
    assert not any(seat.events("full") for seat in seats)


@playing
async def test_nobody_endorses_a_ruling_whose_players_they_could_not_ask(hall, monkeypatch):
    table, honest = Fixture(1, 0), Exchange._have

    def have(exchange):
        mine = honest(exchange)
        if exchange.mesh.identity.key != exchange._store.log.charter.organiser:
            return mine
        return structs.replace(mine, records=tuple(c for c in mine.records if c.fixture != table))

    monkeypatch.setattr(Exchange, "_have", have)
    monkeypatch.setattr(Organiser, "_tell_whereabouts", tell_only_of_table_mates)
    monkeypatch.setattr(Organiser, "_finish_once_endorsed", lambda _: None)
    organiser = organise(hall, 6, 1, plays=False, unattended=True, announce=False)
    seats = [enter(hall, n, await organiser.address(), announce=False, **SCRIPT) for n in "abcdef"]
    await organiser.until(lambda: (b := organiser.session.life.store) and len(b.results) == 3)
    desk, store = organiser.session.life.organiser, organiser.session.life.store
    desk._sign(Ruling(table, min({*store.log.seating(table)} - {store.results[table].winner}), ""))
    await asyncio.sleep(20)
    named = tuple(claim for claim in store.paths if claim.fixture != table)
    desk._sign(Finished(named, tuple(desk._endorsements.items())))
    await asyncio.gather(*(seat.task for seat in seats))
    assert not any(seat.session.life.store.is_final for seat in seats)
    assert sum("could not be asked" in seat.notices for seat in seats) == 4
