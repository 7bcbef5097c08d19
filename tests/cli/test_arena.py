import json
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness.bots.workshop import arena, home, plugin, run, untimed  # noqa: F401
from p2pspite.rules import Game, Move
from p2pspite.storage.local_record import read_local_record


def games_in(path):
    games = {}
    for row in map(json.loads, Path(path).read_text().splitlines()):
        games.setdefault(row["game"], []).append(row)
    return list(games.values())


def test_teams_go_round_the_seats_and_both_partners_win(capsys):
    plugin("first")
    found = arena(
        capsys, "greedy first=first.py greedy random --partners --games 8 --seed 1 --trace t"
    )
    ends = [game[-1] for game in games_in("t")]
    assert [end["bots"].index("first") for end in ends] == [1, 0, 3, 2] * 2
    wins, margins = ([bot[key] for bot in found["bots"]] for key in ("wins", "margin"))
    assert wins[:2] == wins[2:] and wins[0] + wins[1] + found["draws"] == 8 and wins[0] > 4
    assert margins[0] == margins[2] == -margins[1] and not any(b["faults"] for b in found["bots"])
    assert all(
        len(end["result"]["winners"]) == 2 for end in ends if end["result"]["reason"] == "stack"
    )
    assert "`a b a b`" in run(capsys, "arena greedy random --partners", 2).err


def test_results_and_trace_agree_and_each_deal_is_played_in_every_rotation(capsys):
    found = arena(capsys, "greedy random random --games 7 --seed 1 --trace t")
    games = games_in("t")
    ends = [game[-1] for game in games]
    assert [end["bots"].index("greedy") for end in ends] == [0, 2, 1, 0, 2, 1, 0]
    deals = [json.dumps(game[0]["seats"]) for game in games]
    assert list(Counter(deals).values()) == [3, 3, 1]
    winners = [end["result"]["winner"] for end in ends]
    wins = Counter((seat + number) % 3 for number, seat in enumerate(winners) if seat is not None)
    assert [bot["wins"] for bot in found["bots"]] == [wins[0], wins[1], wins[2]]
    assert (found["games"], found["draws"]) == (7, winners.count(None))
    assert found["decisions"] == sum(len(game) - 1 for game in games)
    for bot in found["bots"]:
        assert bot["interval"][0] <= bot["win_rate"] == bot["wins"] / 7 <= bot["interval"][1]
        assert bot["faults"] == 0 < bot["seconds_per_move"]


def test_a_saved_game_is_the_one_in_the_trace(capsys):
    arena(capsys, "greedy random --games 4 --seed 1 --trace all")
    printed = run(capsys, "arena greedy random --rules quick.toml --seed 1 --save 3 --trace one")
    *rows, end = games_in("all")[3]
    assert games_in("one") == [[*rows, end]]
    # A backslash in a Windows path escapes nothing.
    path = shlex.split(printed.err.partition(" replay ")[2], posix=False)[0].strip("'\"")
    record = read_local_record(Path(path))
    game = Game(record.rules, 2, record.seed)
    for row, move in zip(rows, record.moves, strict=True):
        legal = [*map(str, game.legal_moves())]
        assert row == {"game": 3, **game.to_dict(), "legal": legal, "move": str(move)}
        game.apply(Move.parse(row["move"]))
    assert end == {"game": 3, "bots": list(record.names), "result": game.result._asdict()}


def test_the_seed_alone_decides_the_result(capsys):
    choose = "return view.legal[(self.rng.randrange(9) + self.heard) % len(view.legal)]"
    plugin("mine", choose, methods="heard = 0\ndef observe(self, event): self.heard += 1")
    flags = "mine greedy --plugins mine.py --games 9 --seed"
    one = arena(capsys, f"{flags} 1 --trace one")
    for other in ("--jobs 2", "--in-process"):
        assert untimed(arena(capsys, f"{flags} 1 --trace two {other}")) == untimed(one)
        assert Path("two").read_bytes() == Path("one").read_bytes()
    assert arena(capsys, f"{flags} 2")["decisions"] != one["decisions"]


def test_a_listener_hears_the_end_and_only_its_own_draws(capsys):
    observe = """
        def observe(self, event):
            with open("heard", "a") as file:
                print(event.kind, event.seat, None in event.cards, file=file)
    """
    plugin("ear", methods=observe)
    arena(capsys, "ear random --plugins ear.py --games 1 --seed 1 --trust")
    heard = Path("heard").read_text().splitlines()
    assert {line for line in heard if line.startswith("draw")} == {"draw 0 False", "draw 1 True"}
    assert heard[-1].startswith("end")


def test_a_round_robin_plays_every_pair_and_rates_them(capsys):
    found = arena(capsys, "random greedy random --round-robin --games 30 --seed 1")
    assert [bot["games"] for bot in found["bots"]] == [20, 20, 20]
    elos = [bot["elo"] for bot in found["bots"]]
    assert max(elos) == elos[1] and sum(elos) == pytest.approx(0, abs=1e-6)
    table = run(capsys, "arena random greedy random --round-robin --games 6 --seed 1").out
    assert table.splitlines()[3].startswith("greedy") and "±" in table and " ms" in table


def test_sprt_stops_early_and_at_the_same_game_for_any_jobs(capsys):
    flags = "--sprt --elo 0 150 --seed 1"
    found = arena(capsys, f"greedy random {flags}")
    assert found["sprt"]["verdict"] == "better" and found["games"] < 200
    assert untimed(arena(capsys, f"greedy random {flags} --jobs 2")) == untimed(found)
    assert arena(capsys, f"random greedy {flags}")["sprt"]["verdict"] == "not better"
    assert "undecided" in run(capsys, f"arena greedy random {flags} --games 3").out


@pytest.mark.parametrize(
    ("misdeed", "flags"),
    [
        ("raise ValueError", ""),
        ("print('noise'); sys.exit()", "--in-process"),
        ("os._exit(0)", "--jobs 2"),
        ("time.sleep(1000)", "--time-limit 0.1"),
    ],
)
def test_the_arena_survives_a_bad_bot(capfd, misdeed, flags):
    name = f"bad{len(misdeed)}"
    plugin(name, misdeed)
    command = f"arena greedy {name} --plugins {name}.py --rules quick.toml --games 2 --seed 1"
    printed = run(capfd, f"{command} --json {flags}")
    found = json.loads(printed.out)
    assert found["games"] == 2 and found["bots"][0]["faults"] == 0 < found["bots"][1]["faults"]
    assert "--seed 1 --save 0" in printed.err


def test_a_worker_that_dies_is_a_clear_error(capsys):
    plugin("fatal", "os._exit(1)")
    command = "arena fatal greedy --plugins fatal.py --in-process --jobs 2"
    assert "worker process died" in run(capsys, command, 1).err


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    assert run(capsys, "arena greedy greedy --games 2").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/2" in run(capsys, "arena greedy greedy --games 2").err


@pytest.mark.parametrize(
    ("flags", "status", "advice"),
    [
        ("greedy", 2, "at least two"),
        ("greedy gredy", 2, "Did you mean"),
        ("random " * 6, 2, "--round-robin"),
        ("random random --games 0", 2, "from 1 to"),
        ("random random --jobs many", 2, "whole number"),
        ("random random --time-limit nan", 2, "seconds"),
        ("random random random --sprt", 2, "exactly two"),
        ("random random --sprt --elo 5 5", 2, "lower bound"),
        ("random random --save 3", 2, "--seed"),
        ("random random --rules none", 2, "boxed, classic"),
        ("random random --plugins none", 2, "no such file"),
        ("random random --trace none/t", 1, "Cannot write"),
    ],
)
def test_mistakes_get_advice(capsys, flags, status, advice):
    assert advice in run(capsys, f"arena {flags}", status).err
