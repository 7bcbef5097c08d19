"""`review` of many games: planted faults come out on top, and examples open."""

import asyncio
import json
import random
import shlex
from pathlib import Path
from unittest import mock

import pytest

from harness.bots.workshop import SAMPLES, home, run  # noqa: F401
from p2pspite import Game, Kind, load_bot, position
from p2pspite.bots.registry import builtin_bots
from p2pspite.cli import main
from p2pspite.console.front import FullScreen
from p2pspite.present.history import Recent
from p2pspite.review.habits import reviewed
from p2pspite.storage.home import folder
from p2pspite.storage.local_record import LocalRecord
from p2pspite.storage.settings import Settings


def hoards_wilds(view, move, rng):
    stores = [each for each in view.legal if each.kind is Kind.STORE]
    return stores[0] if move.kind is Kind.WILD and stores else move


def stores_anywhere(view, move, rng):
    stores = [each for each in view.legal if each.kind is Kind.STORE]
    return rng.choice(stores) if move.kind is Kind.STORE else move


def spites_itself(view, move, rng):
    own = [each for each in view.legal if each.kind is Kind.MALICE and each.seat == view.seat]
    return own[0] if own else move


def play(place, fault, games, turns=200, bots=("flawed", "steady")):
    """The first seat is `steady`, which has faults of its own, with that one added."""
    for seed in range(games):
        game, moves, rng = Game(seed=seed), [], random.Random(seed)
        players = [load_bot("steady")(rng) for _ in range(2)]
        while not game.result and game.turn <= turns:
            move = players[game.to_act].choose(view := game.view())
            moves.append(move if view.seat else fault(view, move, rng))
            game.apply(moves[-1])
        Path(place).mkdir(exist_ok=True)
        record = LocalRecord(game.rules, ("flawed", "steady"), seed, moves, bots)
        record.write(Path(place, f"{seed}.spite"))


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (hoards_wilds, "store/wild", "Ending the turn, where spending a Wild was better"),
        (stores_anywhere, "store/store", "Storing the wrong card, or on the wrong pile"),
        (spites_itself, "malice/malice", "Giving the malice to the wrong player"),
    ],
)
def test_a_planted_fault_tops_the_list(capsys, fault, kind, words):
    play("games", fault, 3)
    found = json.loads(run(capsys, "review games --player FLAWED --json").out)
    first, *rest = found["habits"]
    assert (found["games"], first["kind"], first["words"]) == (3, kind, words)
    assert first["loss"] > rest[0]["loss"] > rest[-1]["loss"] and first["count"] > 1
    example = first["examples"][0]
    command = f"review {example['file']} --seat 1 --move {example['n']} --json"
    (decision,) = json.loads(run(capsys, command).out)["decisions"]
    assert decision["move"].startswith(kind.partition("/")[0]) and decision["loss"] > 0


def test_each_example_is_a_command_that_prints_its_position(capsys):
    play("my games", stores_anywhere, 2, turns=6)
    lines = run(capsys, ["review", "my games", "my games/0.spite", "--jobs", "2"]).out.splitlines()
    assert lines[0] == "The habits of flawed and steady in 2 games, costliest first:"
    assert "of a win in each game" in lines[2]
    shown = run(capsys, shlex.split(lines[3])[1:]).out
    assert "# Better: " in shown and position(shown).turn <= 6


def test_the_arena_points_to_the_habits_and_says_when_a_folder_mixes_runs(capsys):
    command = "arena mine=greedy random --games 2 --rules quick.toml --records games --seed"
    assert run(capsys, f"{command} 1").out.endswith("p2pspite review games --player mine\n")
    assert "games of other runs" in run(capsys, f"{command} 2").out


def test_a_damaged_record_is_named_and_the_rest_are_reviewed(capsys):
    play("games", stores_anywhere, 1, turns=4)
    Path("games/BAD.SPITE").write_text("{")
    said = run(capsys, "review games --json")
    assert "BAD.SPITE" in said.err
    assert json.loads(said.out)["unreadable"] == [str(Path("games/BAD.SPITE"))]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("games --player ann", "Give --player `flawed` or `steady`"),
        ("games/0.spite --player ann", "Give --player `flawed` or `steady`"),
        ("games/0.spite --move 999", "had no choice at move 999"),
        ("games --seat 1", "give --player NAME"),
        ("games nowhere", "There is no record at nowhere"),
        ("empty", "--records FOLDER"),
    ],
)
def test_a_bad_request_names_the_fix(capsys, words, advice):
    play("games", stores_anywhere, 1, turns=2)
    Path("empty").mkdir()
    assert main(["review", *words.split()]) == 2 and advice in capsys.readouterr().err


def test_a_game_that_can_be_resumed_tells_nothing_of_a_bots_hand(capsys):
    play(folder("records"), stores_anywhere, 1, turns=8, bots=(None, "steady"))
    path = folder("records") / "0.spite"
    assert reviewed(path, "steady").slips
    with mock.patch("p2pspite.review.replay.saved_games", lambda: [mock.Mock(path=path)]):
        assert reviewed(path, "flawed").slips and not reviewed(path, "steady").slips
        assert main(["review", str(path.parent), "--player", "Steady", "--jobs", "1"]) == 2
    assert "would show a bot's hand" in capsys.readouterr().err


def test_a_person_sees_their_own_habits_and_opens_one():
    play(folder("records"), stores_anywhere, 2, turns=8, bots=(None, "steady"))
    play("arena", hoards_wilds, 1, turns=4)
    Path("arena/0.spite").rename(folder("records") / "arena-0.spite")

    async def press(front, label):
        screen = front.stack[-1]
        screen.take(next(action for action in screen.actions() if action.label == label))
        await front.finish()
        return front.stack[-1]

    async def look():
        front = FullScreen(Settings(), builtin_bots())
        front.open(Recent(front))
        habits = (await press(front, "Your habits")).form()
        assert habits.title == "The habits of flawed in 2 games"
        assert habits.items[0].text.startswith("Storing the wrong card")
        study = await press(front, "See an example")
        assert study.better_move.kind is Kind.STORE and not study.is_at_overview

    asyncio.run(look())
