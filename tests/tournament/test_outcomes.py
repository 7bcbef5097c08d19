"""Which records decide a table, in whatever order they come."""

import asyncio
from itertools import permutations

import pytest

from harness.protocol.cheating import forge, forge_leave, tell
from harness.protocol.party import Peer
from harness.seeding import seeded_secrets
from harness.tournament.forging import (
    TABLE,
    Desk,
    game_among,
    party_at,
    unruly,
    winner_of,
    without,
)
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.identity import Identity
from p2pspite.protocol import commands as do
from p2pspite.protocol.records.audit import audit, read_parts
from p2pspite.protocol.records.record import Closed, Ended
from p2pspite.protocol.wire.frames import frame, header
from p2pspite.protocol.wire.journalled import Appended
from p2pspite.protocol.wire.statements import Say
from p2pspite.tournament.log.entries import (
    Finished,
    FinishedAsVersion1,
    Fixture,
    Ousted,
    Paired,
    RecordClaim,
    Request,
    Ruling,
    SignedEntry,
)
from p2pspite.tournament.results.findings import finding_in
from p2pspite.tournament.results.outcomes import endorse, results_of
from p2pspite.tournament.results.reports import warning
from p2pspite.tournament.results.store import TournamentStore


@pytest.fixture(autouse=True)
def seeded(request):
    with seeded_secrets(request.node.name):
        yield


def winners(desk, *records):
    results = {desk.result_with(*order) for order in permutations(records)}
    return {result.winner if result else "open" for result in results}


def played(desk, opening, disks, *, is_countersigned=True):
    """Gives the party at the end, and each journal as it was after the first entry."""
    party = party_at(opening, desk.identities, disks)
    party.run(lambda: all(peer.ledger.head.height for peer in party.peers))
    early = [list(peer.disk) for peer in party.peers]
    if not is_countersigned:
        party.tamper = lambda _, __, said: (
            None if said[0] == "say" and b"result" in said[1] else said
        )
    party.run()
    return party, early


def test_a_game_that_was_not_dealt_for_the_table_decides_nothing(tmp_path):
    desk = Desk(tmp_path)
    desk.deal()
    assert winners(desk, game_among(desk.log.terms_of(TABLE), *desk.identities)) == {"open"}


@pytest.mark.parametrize("is_ousted", [False, True])
def test_two_who_play_without_a_third_who_never_signed_win_nothing(tmp_path, is_ousted):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    if is_ousted:
        desk.sign(Ousted(TABLE, 0, "went out"))
    forged = without(party_at(unruly(opening), [None, *desk.identities[1:]], disks), 0)
    assert winners(desk, forged.record()) == {"open" if is_ousted else 0}


def test_losers_who_fork_a_won_game_are_convicted_even_with_the_organisers_help(tmp_path):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    party, early = played(desk, opening, disks, is_countersigned=False)
    ann = winner_of(party.peers[0])
    others = [None if n == ann else who for n, who in enumerate(desk.identities)]
    real, forged = party.peers[ann].record(), without(party_at(unruly(opening), others, early), ann)
    assert winners(desk, real, forged.record()) == winners(desk, forged.record()) == {ann}
    desk.sign(Ousted(TABLE, ann, "did not move"))
    assert winners(desk, forged.record()) == {winner_of(forged)}
    assert winners(desk, real, forged.record()) == {None}


def test_an_honest_program_votes_off_only_those_whom_the_organiser_has_put_out(tmp_path):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    party = party_at(opening, desk.identities, disks)
    party.run_to_move()
    party.isolate(0)
    party.peers[0].is_mute = True
    for peer in party.peers[1:]:
        peer.do(do.VoteByItself(True))
    party.vote([1, 2], [0])
    party.wait(1000)
    assert party.peers[1].ledger.head.members == (0, 1, 2)
    desk.sign(Ousted(TABLE, 0, "went out"))
    for peer in party.peers[1:]:
        peer.do(do.RuleOut(frozenset({0})))
    party.run()
    assert winners(desk, party.peers[1].record()) == {winner_of(party.peers[1])}


def test_a_winner_who_is_proven_a_cheat_loses_though_a_copy_lacks_the_proof(tmp_path):
    desk = Desk(tmp_path, "ab")
    party, _ = played(desk, *desk.deal())
    mal = party.peers[winner_of(party.peers[0])]
    clean = mal.record()
    tell(party, mal.me, forge(mal, Say.COMMIT, b"x", 0, mal.ledger.head.at(1).position))
    assert winners(desk, clean) == {mal.me}
    assert winners(desk, clean, party.peers[1 - mal.me].record()) == {1 - mal.me}


@pytest.mark.parametrize("is_countersigned", [False, True])
def test_a_ruling_gives_way_only_to_a_result_that_all_have_countersigned(
    tmp_path, is_countersigned
):
    desk = Desk(tmp_path, "ab")
    party, _ = played(desk, *desk.deal(), is_countersigned=is_countersigned)
    winner = winner_of(party.peers[0])
    assert winners(desk, party.peers[winner].record()) == {winner}
    desk.sign(Ruling(TABLE, 1 - winner, "did not move"))
    assert winners(desk, party.peers[winner].record()) == {
        winner if is_countersigned else 1 - winner
    }


@pytest.mark.parametrize(("endorsers", "is_final"), [((0, 2), True), ((0,), False)])
def test_no_record_changes_standings_that_most_entrants_have_endorsed(
    tmp_path, endorsers, is_final
):
    desk = Desk(tmp_path)
    party, _ = played(desk, *desk.deal())
    desk.sign(Ruling(TABLE, None, "the organiser's choice"))
    signed = ((n, endorse(desk.identities[n], desk.log, desk.store.results)) for n in endorsers)
    desk.sign(Finished((), tuple(signed)))
    asyncio.run(desk.store.add_record(party.peers[0].record()))
    for store in (desk.store, TournamentStore.checked_afresh(desk.store.folder)[0]):
        assert store.results[TABLE].winner == (None if is_final else winner_of(party.peers[0]))
        assert ("came too late" if is_final else "Too few entrants have signed") in warning(store)


@pytest.mark.parametrize(("endorsers", "faults"), [((0, 2), 0), ((0,), 1)])
def test_a_late_record_adds_no_fault_to_final_standings(tmp_path, endorsers, faults):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    party = party_at(opening, desk.identities, disks)
    party.run_to_move()
    mal = party.peers[0]
    mal.replica.hear(mal.replica.read(forge_leave(mal, 0, mal.ledger.position, has_key=False)))
    desk.sign(Ruling(TABLE, None, "the organiser's choice"))
    signed = ((n, endorse(desk.identities[n], desk.log, desk.store.results)) for n in endorsers)
    desk.sign(Finished((), tuple(signed)))
    asyncio.run(desk.store.add_record(mal.record()))
    assert desk.store.games_left().total() == faults


def test_a_record_that_is_cut_off_before_its_proof_convicts_none_who_voted_the_cheat_off(tmp_path):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    party = party_at(opening, desk.identities, disks)
    party.run_to_move()
    mal = party.peers[0]
    tell(party, 0, forge(mal, Say.COMMIT, b"x", 0, mal.ledger.head.at(1).position))
    mal.is_mute = True
    party.run()
    whole = party.peers[1].record()
    cut = whole[: max(end for part, end in read_parts(whole) if isinstance(part, Appended))]
    assert winners(desk, cut) == {"open"}
    assert winners(desk, cut, whole) == {winner_of(party.peers[1])}


def test_neither_an_ousting_nor_a_second_deal_undoes_a_countersigned_win(tmp_path):
    desk = Desk(tmp_path)
    party, _ = played(desk, *desk.deal())
    ann, real = winner_of(party.peers[0]), party.peers[0].record()
    desk.sign(Ousted(TABLE, ann, "did not move"))
    rest = [who for n, who in enumerate(desk.identities) if n != ann]
    opening, disks = desk.deal()
    (second := party_at(opening, rest, disks)).run()
    assert winners(desk, real, second.peers[0].record()) == {ann}
    for mal in (peer for peer in party.peers if peer.me != ann):
        tell(party, mal.me, forge(mal, Say.COMMIT, b"x", 0, mal.ledger.head.at(1).position))
    assert winners(desk, party.peers[ann].record()) == {ann}


def test_keys_that_an_organiser_enters_late_endorse_nothing(tmp_path):
    desk = Desk(tmp_path)
    party, _ = played(desk, *desk.deal())
    asyncio.run(desk.store.add_record(party.peers[0].record()))
    own = [Identity() for _ in range(4)]
    for who in own:
        desk.sign(Request.by(who, desk.log.id, "late", False, True, 0))
    desk.sign(Paired(((3, 4), (5, 6)), None))
    for table in desk.log.fixtures():
        desk.sign(Ruling(table, None, ""))
    false = results_of(desk.log, [], {})
    desk.sign(
        Finished((), tuple((n, endorse(who, desk.log, false)) for n, who in enumerate(own, 3)))
    )
    assert desk.store.results[TABLE].winner == winner_of(party.peers[0]) and not desk.store.is_final
    desk.sign(Ruling(Fixture(2, 0), 3, "after the end"))
    assert desk.store.results[Fixture(2, 0)].winner is None


def test_an_end_of_version_1_can_name_only_what_a_record_shows(tmp_path):
    desk = Desk(tmp_path, "ab", plays_off=None)
    desk.sign(Paired(((0, 1),), None))
    asyncio.run(desk.store.add_record(game_among(desk.log.terms_of(TABLE), *desk.identities)))
    true = desk.store.results[TABLE]
    desk.sign(FinishedAsVersion1(((TABLE, 0, 63, 999),)))
    assert desk.store.results[TABLE] == true


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_folders_records_convict_in_whatever_order_they_are_read(tmp_path, names):
    desk = Desk(tmp_path, "ab")
    opening, disks = desk.deal()
    party, early = played(desk, opening, disks)
    mal = winner_of(party.peers[0])
    leaving = Peer(opening, desk.identities[mal], mal, early[mal])
    leave = forge_leave(party.peers[mal], 0, leaving.ledger.position, has_key=False)
    leaving.replica.hear(leaving.replica.read(leave))
    for name, peer in zip(names, (party.peers[mal], leaving), strict=True):
        (desk.store.folder / f"{name}.spite").write_bytes(peer.record())
    assert TournamentStore.checked_afresh(desk.store.folder)[0].results[TABLE].winner == 1 - mal


@pytest.mark.parametrize(("names", "is_for_nobody"), [("ab", True), ("abc", False)])
def test_a_ruling_gives_way_at_once_to_a_result_that_its_loser_has_countersigned(
    tmp_path, names, is_for_nobody
):
    """Otherwise the true winner, or a friend, could add the last signature rounds later."""
    desk = Desk(tmp_path, names)
    party, _ = played(desk, *desk.deal(), is_countersigned=False)
    mal = winner_of(party.peers[0])
    ann = (mal + 1) % len(names)
    desk.sign(Ruling(TABLE, None if is_for_nobody else ann, "went out"))
    assert winners(desk, party.peers[ann].record()) == {mal}
    desk.sign(Ruling(TABLE, mal, "went out"))
    assert desk.result_with(party.peers[mal].record()).is_ruling


def test_two_closings_convict_though_each_is_in_a_copy_that_another_outdoes(tmp_path):
    desk = Desk(tmp_path, "ab")
    party, _ = played(desk, *desk.deal(), is_countersigned=False)
    mal = party.peers[winner_of(party.peers[0])]
    *log, signed, _ = (p for p, _ in read_parts(mal.record()) if not is_a_key(mal, p))
    left = Closed(forge_leave(mal, has_key=False))
    copies = [
        header("record", NEWEST) + b"".join(map(frame, [*log, *end]))
        for end in ([left, Ended(None)], [signed])
    ]
    assert winners(desk, *copies, party.peers[1 - mal.me].record()) == {1 - mal.me}


def test_two_copies_that_differ_only_in_where_a_player_left_are_told_apart(tmp_path):
    """Otherwise those who held the harmless one would never fetch the one that convicts."""
    desk = Desk(tmp_path, "ab")
    party, _ = played(desk, *desk.deal(), is_countersigned=False)
    mal = party.peers[winner_of(party.peers[0])]
    real = party.peers[1 - mal.me].record()
    start = [part for part, _ in read_parts(real)][:2]
    leaves = (
        Closed(forge_leave(mal, 0, position, has_key=False))
        for position in (mal.ledger.head.at(1).position, mal.ledger.position)
    )
    copies = [
        header("record", NEWEST) + b"".join(map(frame, [*start, leave, Ended(None)]))
        for leave in leaves
    ]
    assert winners(desk, real, *copies) == {1 - mal.me}


def is_a_key(peer, part):
    return isinstance(part, Closed) and peer.replica.read(part.statement).kind is Say.KEY


def test_a_copy_that_is_cut_off_cannot_stand_in_for_the_record_that_convicts(tmp_path):
    desk = Desk(tmp_path)
    opening, disks = desk.deal()
    party = party_at(unruly(opening), [None, *desk.identities[1:]], disks)
    party.vote([1, 2], [0])
    party.run(lambda: party.peers[1].ledger.head.is_restart)
    whole = party.peers[1].record()
    assert winners(desk, whole[:-9], whole) == {0}
    assert len({finding_in(audit(each), desk.log).claim for each in (whole, whole[:-9])}) == 2


@pytest.mark.parametrize("names_a_hidden_record", [False, True])
def test_a_fork_undoes_no_final_end_and_an_end_that_lacks_a_record_is_not_final(
    tmp_path, names_a_hidden_record
):
    desk = Desk(tmp_path)
    desk.deal()
    desk.sign(Ruling(TABLE, 0, ""))
    signed = [endorse(who, desk.log, desk.store.results) for who in desk.identities]
    desk.sign(
        Finished((RecordClaim(TABLE, bytes(32)),) * names_a_hidden_record, (*enumerate(signed),))
    )
    assert desk.store.is_final != names_a_hidden_record == ("lacks a record" in warning(desk.store))
    desk.store.post(SignedEntry.by(desk.signer, desk.log.hashes[-2], Ruling(TABLE, 1, "")))
    assert ("final anyway" in warning(desk.store)) != names_a_hidden_record
