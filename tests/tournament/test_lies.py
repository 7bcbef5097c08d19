"""An organiser or an entrant with a modified program."""

import asyncio
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import decode
from p2pspite.crypto.identity import Identity
from p2pspite.net.mesh import Mesh
from p2pspite.protocol.summary import summarize
from p2pspite.storage.home import StorageError
from p2pspite.storage.lan_record import audit_file
from p2pspite.tournament import tournament_folder
from p2pspite.tournament.books import Books
from p2pspite.tournament.bulletin import Bulletin
from p2pspite.tournament.entries import Finished, Fixture, Paired, Request, Ruling, SignedEntry
from p2pspite.tournament.exchange import Exchange
from p2pspite.tournament.organiser import Organiser
from p2pspite.tournament.outcomes import proven_by, results_of
from p2pspite.tournament.reports import players_as_json
from p2pspite.tournament.round_lobby import RoundLobby
from p2pspite.tournament.round_table import RoundTableVisit
from p2pspite.tournament.tournament_messages import LogPart, Whereabouts
from tests.lan.room import playing, refusal
from tests.tournament.club import SCRIPT, enter, in_round, one_result, organise, rulings

NAMES = ("ann", "bob", "cy", "dee")


def four(hall, rounds=1, **chosen):
    rules = hall.rules_with(turn_limit=12)
    organiser = organise(hall, 4, rounds, plays=False, unattended=True, rules=rules, **chosen)
    return organiser, [enter(hall, name, **SCRIPT) for name in NAMES]


def true_winners(books):
    tables = (audit_file(path).ledger.table for path in books.paths.values())
    return sorted(t.seats[t.result.winner].name for t in tables if t.result.winner is not None)


@playing
async def test_an_organiser_who_hides_every_record_and_rules_for_the_losers_changes_nothing(
    hall, monkeypatch
):
    honest_sign, honest_have = Organiser._sign, Exchange._have

    def sign(organiser, entry):
        if isinstance(entry, Finished):
            for fixture, result in list(organiser._books.results.items()):
                loser = min(set(organiser._bulletin.seating(fixture)) - {result.winner})
                honest_sign(organiser, Ruling(fixture, loser, "no result came"))
            entry = Finished(())
        honest_sign(organiser, entry)

    def have(exchange):
        is_organiser = exchange.mesh.identity.key == exchange._books.bulletin.charter.organiser
        return structs.replace(honest_have(exchange), **{"records": ()} if is_organiser else {})

    def tell_only_of_table_mates(organiser):
        entrants, book = organiser._bulletin.entrants, organiser._mesh.book
        for table in organiser._bulletin.rounds[0].tables if organiser._bulletin.rounds else ():
            known = (book[each.key] if n in table else [] for n, each in enumerate(entrants))
            news = Whereabouts(tuple(known))
            for number in table:
                organiser._mesh.send(entrants[number].key, news)

    monkeypatch.setattr(Organiser, "_tell_whereabouts", tell_only_of_table_mates)
    monkeypatch.setattr(Organiser, "_sign", sign)
    monkeypatch.setattr(Exchange, "_have", have)
    organiser, seats = four(hall)
    players = await one_result(*seats)
    winners = true_winners(organiser.session.books)
    assert winners and sorted(name for name in players if players[name]["wins"]) == winners
    assert all("A signed result overrides it" in words for words in rulings(seats[0]))
    assert len(rulings(seats[0])) == 2


@playing
async def test_an_organiser_who_shows_two_logs_is_proven_to_have(hall):
    organiser, seats = four(hall, 2, pace=0.5)
    await in_round(seats[0], 1)
    desk, bulletin = organiser.session._organiser, organiser.session.books.bulletin
    one, other = (Ruling(Fixture(1, 0), n, "") for n in bulletin.rounds[0].tables[0])
    forked = SignedEntry.by(desk._identity, bulletin.hashes[-1], other)
    desk._exchange._tell = lambda: None
    desk._exchange._send_log = lambda key, theirs: None
    desk._sign(one)
    for number, entrant in enumerate(bulletin.entrants):
        desk._mesh.send(entrant.key, LogPart((forked if number else bulletin.log[-1],)))
    for seat in (*seats, organiser):
        assert "has signed two different logs" in await refusal(seat)
        assert (
            "two different" in Books.checked_afresh(seat.session.books.folder)[0].bulletin.offence
        )


@playing
async def test_what_no_honest_organiser_signs_is_an_offence_and_a_forgery_is_refused(hall):
    organiser, seats = four(hall, 2, pace=1)
    await in_round(seats[0], 1)
    signer, log = organiser.session._organiser._identity, organiser.session.books.bulletin.log
    ann = organiser.session.books.bulletin.entrants[0]

    def after_the_first_round():
        bulletin = Bulletin(log[0])
        assert all(bulletin.take(signed) for signed in log[1:])
        return bulletin

    mine = Request.by(Identity(), log[0].hash, ann.name, False, False, 1)
    outsider = min(set(range(4)) - set(after_the_first_round().rounds[0].tables[0]))
    for entry, words in [
        (Paired(((0, 1),), None), "leaves an entrant out"),
        (Paired(((0, 1), (1, 2)), 3), "seats one twice"),
        (Paired(((0, 1, 2, 3),), None), "too large"),
        (Ruling(Fixture(1, 0), outsider, ""), "not at that table"),
        (structs.replace(mine, key=ann.key), "did not ask for"),
        (decode(log[1].body, Request), "did not ask for"),
    ]:
        bulletin = after_the_first_round()
        with pytest.raises(Malformed, match="has not signed"):
            bulletin.take(SignedEntry.by(Identity(), bulletin.hashes[-1], entry))
        assert bulletin.take(SignedEntry.by(signer, bulletin.hashes[-1], entry))
        assert words in bulletin.offence and len(bulletin.log) == len(log)


@playing
async def test_a_record_counts_once_and_only_for_its_own_round_of_its_own_tournament(
    hall, tmp_path
):
    organiser, seats = four(hall)
    first = await one_result(organiser, *seats)
    old = organiser.session.books
    organiser, seats = four(hall, 2)
    second = await one_result(organiser, *seats)
    books = organiser.session.books
    assert books.bulletin.id != old.bulletin.id and first.keys() == second.keys()
    for path in old.paths.values():
        assert not await books.add_record(path.read_bytes())

    folder = Path(shutil.copytree(books.folder, tmp_path / "copy"))
    early, _, late, _ = sorted(folder.glob("*.spite"))
    shutil.copy(early, folder / "again.spite")
    shutil.copy(min(old.paths.values()), folder / "old.spite")
    checked, strays = Books.checked_afresh(folder)
    assert players_as_json(checked) == list(second.values()) and strays == [folder / "old.spite"]
    shutil.copy(early, late)
    checked, _ = Books.checked_afresh(folder)
    assert not checked.is_complete and len(checked.results) == 3

    game = summarize(audit_file(early))
    proven = proven_by(game, books.bulletin)
    assert proven_by(structs.replace(game, round=2), books.bulletin) is None
    other_end = structs.replace(game, end=bytes(32), winner=int(game.winner != 1))
    both = [proven, proven_by(other_end, books.bulletin)]
    assert proven.fixture not in results_of(books.bulletin, both)
    cheaper = proven._replace(points=0)
    assert not books.lacks(cheaper) and books.lacks(proven._replace(points=2))
    assert results_of(books.bulletin, [cheaper, proven])[proven.fixture].points == proven.points
    regretted = proven_by(structs.replace(game, is_endorsed=False, points=99), books.bulletin)
    assert game.is_endorsed and not books.lacks(regretted)
    caught = structs.replace(game, is_finished=False, culprit=0)
    assert proven_by(caught, books.bulletin).weight == 0
    alone = (game.seats[0], game.seats[1]._replace(has_signed=False))
    assert proven_by(structs.replace(caught, seats=alone), books.bulletin) is None

    log = folder / "tournament.log"
    log.write_bytes(log.read_bytes()[:-9])
    with pytest.raises(SpiteError, match="cut short"):
        Books.checked_afresh(folder)


@playing
async def test_a_false_complaint_wins_no_game(hall, monkeypatch):
    async def never(visit):
        await asyncio.Future()

    honest = RoundTableVisit._sit_down
    is_mal = lambda visit: visit._entrants[visit._me.key].name == "ann"  # noqa: E731
    monkeypatch.setattr(
        RoundTableVisit, "_sit_down", lambda v: never(v) if is_mal(v) else honest(v)
    )
    organiser, seats = four(hall)
    players = await one_result(organiser, *seats)
    assert "nobody wins (the game has stalled)" in rulings(seats[1])[0]
    assert players["ann"]["points"] == 0


@playing
async def test_a_host_that_never_deals_does_not_hold_the_round_up(hall, monkeypatch):
    honest = RoundLobby.run

    async def run(lobby):
        deal = await honest(lobby)
        return await asyncio.Future() if deal.opening.terms.table.endswith("table 1") else deal

    monkeypatch.setattr(RoundLobby, "run", run)
    organiser, seats = four(hall)
    await one_result(organiser, *seats)
    assert rulings(seats[0]) == ("Ruling on round 1, table 1: nobody wins (the game has stalled).",)


@pytest.mark.parametrize("trick", ["calls them a twin", "shuts them out after a crash"])
@playing
async def test_an_opponent_who_breaks_the_link_wins_nothing(hall, monkeypatch, trick):
    organiser, seats = four(hall, pace=0.5)
    await seats[0].until(lambda: seats[0].events("move"))
    (table,) = (each for each in seats[0].events("round")[0]["tables"] if "ann" in each)
    (victim,) = set(table) - {"ann"}
    number, mals, honest = NAMES.index(victim), seats[0].session._life._network.mesh, Mesh._greet
    await seats[number].until(lambda: (v := seats[number].state.view) and v.active == v.seat)

    async def greet(mesh, link, dialled):
        if mesh is not mals:
            return await honest(mesh, link, dialled)
        if "twin" in trick:
            link.send(["twin"])
        return False

    monkeypatch.setattr(Mesh, "_greet", greet)
    if "crash" in trick:
        await hall.crash(victim, seats[number])
        seats[number] = enter(hall, victim, **SCRIPT)
    mals.keep_linked(())
    for key in list(mals.linked):
        mals.drop(key)
    players = await one_result(organiser, *seats)
    assert "nobody wins" in rulings(organiser)[0] and not players["ann"]["points"]


@playing
async def test_what_an_organiser_could_not_store_reaches_nobody(hall, monkeypatch):
    organiser, seats = four(hall, pace=1)
    await seats[0].until(lambda: seats[0].events("move"))
    stored = len(seats[0].session.books.bulletin.log)

    def full(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(tournament_folder, "write_log", full)
    organiser.session.rule(0, None)
    assert "disk is full" in await refusal(organiser)
    await asyncio.sleep(2)
    assert {len(seat.session.books.bulletin.log) for seat in seats} == {stored}


@playing
async def test_losers_who_play_again_without_the_winner_change_nothing(hall):
    seats = [
        organise(hall, 3, 1, 3, **SCRIPT),
        *(enter(hall, name, **SCRIPT) for name in NAMES[:2]),
    ]
    await one_result(*seats)
    books = seats[0].session.books
    ((real, path),) = books.paths.items()
    game, bulletin = summarize(audit_file(path)), books.bulletin
    without = structs.replace(game, seats=game.seats[1:], winner=0)
    assert proven_by(without, bulletin) is None
    bulletin.rounds[0].excused.add(bulletin.number_of(game.seats[0].key))
    unconfirmed = proven_by(structs.replace(game, is_confirmed=False), bulletin)
    assert proven_by(without, bulletin).is_met_by([unconfirmed]) and unconfirmed.is_met_by([real])
