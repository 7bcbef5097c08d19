"""What records that disagree, or that cost nothing to make, come to."""

import random
import shutil
from importlib.metadata import requires
from itertools import permutations

import pytest
from packaging.requirements import Requirement

from harness.bots.workshop import SAMPLES
from harness.protocol.cheating import drop_out, forge, paused, tell
from harness.protocol.party import Party, Peer, small_rules
from harness.seeding import seeded_secrets
from p2pspite.common.versions import NEWEST
from p2pspite.present.statistics import _rating_tables, labels
from p2pspite.protocol.records.audit import read_parts
from p2pspite.protocol.records.record import Closed
from p2pspite.protocol.records.summary import GameSummary, SeatSummary
from p2pspite.protocol.wire.frames import frame, header
from p2pspite.protocol.wire.payloads import ResultPayload, StandIn
from p2pspite.protocol.wire.statements import Say
from p2pspite.review import history
from p2pspite.review.history import History
from p2pspite.review.ratings import START, RatedGame, ratings
from p2pspite.storage import record_index
from p2pspite.storage.cache import Cache
from p2pspite.storage.holdups import holdup_path, read_holdup
from p2pspite.storage.record_index import RecordFile, RecordIndex

DECISIVE = small_rules(deck={"numbers": 6}, turn_limit=60)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    with seeded_secrets("history"):
        yield tmp_path


def rows(home, *records):
    shutil.rmtree(folder := home / "records", ignore_errors=True)
    folder.mkdir()
    for day, record in enumerate(records, 1):
        (folder / f"2026-01-0{day}-120000.spite").write_bytes(record)
    index = RecordIndex()
    while index.unread:
        index.read_next()
    return {each.name: (each.games, each.wins) for each in History(index).players}


def test_a_proven_cheat_loses_whatever_a_record_without_the_proof_says(home):
    party = paused(2)
    innocent = party.peers[0].record()
    tell(party, 0, forge(party.peers[0], Say.COMMIT, b"x"))
    drop_out(party, 0)
    for records in permutations([innocent, party.peers[1].record()]):
        assert rows(home, *records) == {"north": (1, 0), "east": (1, 1)}


def forked(seed):
    """The winner's name and record, and the ending that the two losers then make without her."""
    party = Party(3, DECISIVE, seed)
    party.run(lambda: all(peer.ledger.head.height for peer in party.peers))
    journals = [list(peer.disk) for peer in party.peers]
    party.run()
    table = party.peers[0].ledger.table
    winner = table.seats[table.result.winner]
    real, losers = party.peers[winner.peer].record(), [n for n in range(3) if n != winner.peer]
    drop_out(party, 0, 1, 2)
    for n in losers:
        party.peers[n] = Peer(party.opening, party.identities[n], n, journals[n])
    party.connect(*losers)
    party.vote(losers, [winner.peer])
    party.run()
    return winner.name, real, party.peers[losers[0]].record()


@pytest.mark.parametrize("seed", range(3))
def test_a_fork_by_the_losers_does_not_replace_the_win(home, monkeypatch, seed):
    winner, real, forged = forked(seed)
    truth = {name: (1, name == winner) for name in ("north", "east", "south")}
    assert rows(home, forged) != truth
    assert rows(home, real, forged) == truth == rows(home, forged, real)
    monkeypatch.setattr(record_index, "audit_file", None)  # nor are they compared a second time
    assert {p.name: (p.games, p.wins) for p in History(RecordIndex()).players} == truth


def person(name, **more):
    return SeatSummary(name.encode().ljust(32), name, None, True)._replace(**more)


def history_of(monkeypatch, *games):
    """Ann's, from games that their first seat won."""
    monkeypatch.setattr(history, "own_keys", lambda _: [person("ann").key])
    index = RecordIndex()
    for n, seats in enumerate(games):
        seats = tuple(seat._replace(peer=peer) for peer, seat in enumerate(seats))
        game = GameSummary(b"%d" % n, seats, "boxed", True, 0)
        index.read[str(n)] = RecordFile(str(n), b"", n, game)
    return History(index)


def test_a_name_is_only_a_label(monkeypatch):
    ann = person("ann")
    guests = [ann._replace(name=name, is_lent=True) for name in ("Kid #1", "Kid #2", "ann")]
    bot = ann._replace(name="guest:Kid #1", bot="guest:Kid #1")
    found = history_of(monkeypatch, [*guests, ann, bot, person("C#")])
    assert sorted(labels(found).values()) == [
        "C#",
        "Kid #1 (guest)",
        "Kid #2 (guest)",
        "ann (guest)",
        "ann (you)",
        "guest:Kid #1 (bot)",
    ]
    assert [player.name for player in found.players if player.wins] == ["Kid #1"]


def test_a_stand_ins_win_is_the_bots(monkeypatch):
    found = history_of(monkeypatch, [person("ann", stand_in="greedy"), person("bob")])
    assert [(p.name, p.is_bot, p.wins) for p in found.players] == [
        ("greedy", True, 1),
        ("bob", False, 0),
    ]


def test_bots_of_one_name_are_told_apart_by_whose_they_are(monkeypatch):
    game = [person(name, stand_in="greedy") for name in ("ann", "bob")]
    assert [*labels(history_of(monkeypatch, game)).values()] == [
        "greedy (your bot)",
        "greedy (bob's bot)",
    ]


def test_made_up_keys_move_no_rating_of_anyone_met_and_get_little_room(monkeypatch):
    ann, bob, mal = map(person, ("ann", "bob", "mal"))
    bot = mal._replace(name="greedy", bot="greedy")
    played = [[ann, bob, mal, bot], [bob, mal]]
    fed = [[mal, person(f"nobody {n}")] for n in range(50)] + [[mal, bot]] * 9
    alone, before, after = (
        history_of(monkeypatch, *games) for games in (played[:1], played, played + fed)
    )

    def met(found):
        return {player.name: player.rating for player in found.players if player.is_met}

    assert met(alone)["bob"] < met(before)["bob"] and met(before) == met(after)
    players, watched = _rating_tables(after)
    assert (len(players.rows), watched.head[0]) == (4, "Only watched (10 of 50)")


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_loss_never_raises_a_rating_and_a_win_never_lowers_one(seats):
    rng, people = random.Random(seats), [(bytes([n]), "person", "") for n in range(9)]
    cache, games, before = Cache(), [], {}
    for _ in range(120):
        players = rng.sample(people, seats)
        winner = rng.choices(players, [3 ** who[0][0] for who in players])[0]
        games.append(RatedGame(players, [who for who in players if who != winner], players))
        after = ratings(games, cache)
        for who in players:
            gain = after[who] - before.get(who, START)
            assert (gain >= 0 if who == winner else gain <= 0) and after[who] > 0
            assert type(after[who]) is int
        before = after
    assert before[people[-1]] > START > before[people[0]]


def test_those_who_tie_are_rated_alike_and_rightly_by_any_openskill_that_is_admitted():
    players = [(bytes([n]), "person", "") for n in range(4)]
    found = [
        ratings([RatedGame(order, players[1:], order)], Cache()) for order in permutations(players)
    ]
    assert all(each == found[0] for each in found) and len(set(found[0].values())) == 2
    assert found[0][players[1]] < START
    assert set(ratings([RatedGame(players, [], players)], Cache()).values()) == {START}
    (needed,) = (Requirement(each) for each in requires("p2pspite") if "openskill" in each)
    assert "6.1.3" not in needed.specifier  # the last that fails the above


def test_the_sample_of_a_holdup_opens(home):
    (home / "holdups").mkdir()
    shutil.copy(SAMPLES / "holdup-v1.json", home / "holdups" / f"{'00' * 8}-0.json")
    holdup = read_holdup(holdup_path(bytes(32), 0))
    assert (holdup.end, holdup.peers) == (bytes(range(32)), [1])


def test_a_loss_to_one_who_was_only_watched_until_then_raises_no_rating(monkeypatch):
    ann, bob, cy = map(person, ("ann", "bob", "cy"))
    games = [[bob, cy]] * 10 + [[ann, bob], [bob, ann]] * 10
    before, after = (
        next(each.rating for each in history_of(monkeypatch, *played).players if each.name == "ann")
        for played in (games, [*games, [cy, ann]])
    )
    assert after < before


def test_a_loser_who_later_names_a_stand_in_keeps_the_loss(home):
    party = Party(2, DECISIVE, 1)
    party.run()
    mal, real = party.peers[0], party.peers[1].record()
    said = mal.signer.closing
    again = forge(mal, Say.RESULT, ResultPayload((), said.payload[1], (StandIn(0, "x"),)))
    parts = (Closed(again) if part == Closed(said.data) else part for part, _ in read_parts(real))
    copy = header("record", NEWEST) + b"".join(map(frame, parts))
    assert rows(home, real, copy) == rows(home, real) != rows(home, copy)
