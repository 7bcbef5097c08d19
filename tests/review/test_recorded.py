"""`read_record` gives each decision with the view that its seat really had."""

import json
import random
from pathlib import Path

import pytest

from harness.bots.workshop import SAMPLES, home, plugin, run  # noqa: F401
from p2pspite import Game, Kind, read_record
from p2pspite.common.errors import SpiteError
from p2pspite.review.replay import replay_of
from p2pspite.storage.local_record import LocalRecord


def test_a_local_record_gives_every_decision():
    game, rng, seen = Game(seats=3, seed=4), random.Random(1), []
    for _ in range(300):
        seen.append((view := game.view(), move := rng.choice(view.legal)))
        game.apply(move)
    LocalRecord(game.rules, "abc", 4, [move for _, move in seen]).write(Path("game.spite"))
    record = read_record("game.spite")
    assert (record.rules, record.names, record.result) == (game.rules, ["a", "b", "c"], None)
    assert list(record.decisions()) == seen == list(record.decisions())
    assert any(move.kind is Kind.PASS for _, move in seen)


def test_a_lan_record_gives_the_views_that_the_bots_were_sent(capsys):
    choose = """
        move = next(each for each in view.legal if each.kind not in (Kind.WILD, Kind.SPITE))
        move = move if self.rng.random() < 0.9 else self.rng.choice(view.legal)
        print(json.dumps([view.seat, str(view), str(move)]), file=open("seen", "a"), flush=True)
        return move
    """
    plugin("spy", choose, top="import json")
    Path("spiteful.toml").write_text("stack_size = 4\nturn_limit = 24\ndeck = { steal = 30 }")
    flags = "--pace 0 --interface 127.0.0.1 --no-announce --rules spiteful.toml --record game.spite"
    seats = "--seats 2 --trust --bot spy.py --autoplay me=spy.py"
    printed = run(capsys, f"host {seats} --json {flags}").out
    record = read_record("game.spite")
    seen = [tuple(json.loads(line)) for line in Path("seen").read_text().splitlines()]
    read = [(view.seat, str(view), str(move)) for view, move in record.decisions()]
    assert set(read) <= set(seen) and any(move == "pass" for *_, move in read)
    moves = [each for each in map(json.loads, printed.splitlines()) if each["event"] == "move"]
    numbered = [(n, str(move)) for n, _, move in record.numbered() if move.kind is not Kind.PASS]
    assert numbered == [(each["n"], each["move"]) for each in moves]
    assert "spy.py" in record.names and record.result.reason


@pytest.mark.parametrize("name", ["record-1", "version-1/leave", "local-record-v1"])
def test_the_samples_are_read_and_numbered_as_in_a_replay(name):
    path = SAMPLES / f"{name}.spite"
    frames, decisions = replay_of(path).frames, list(read_record(path).numbered())
    assert decisions
    for n, view, move in decisions:
        assert move in view.legal and None not in view.hand
        assert move.kind is Kind.PASS or frames[n].events[0].move is move


def test_a_file_that_is_no_record_is_a_clear_error():
    with pytest.raises(SpiteError, match="quick"):
        read_record("quick.toml")
