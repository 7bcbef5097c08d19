"""What a run says beyond who won, held against the games that it saved."""

import re
import shlex
import statistics
from collections import Counter
from pathlib import Path

import pytest

from harness.bots.workshop import arena, home, run, untimed  # noqa: F401
from p2pspite import read_record
from p2pspite.storage.local_record import read_local_record


def leads(folder, name):
    for path in sorted(Path(folder).iterdir()):
        record = read_local_record(path)
        stacks = [len(seat["stack"]) for seat in record.game().to_dict()["seats"]]
        own = stacks.pop(record.names.index(name))
        yield statistics.mean(stacks) - own


@pytest.mark.parametrize("rivals", [1, 2])
def test_margins_endings_and_losses_are_those_of_the_saved_games(capsys, rivals):
    seats = rivals + 1
    flags = f"random {'greedy ' * rivals}--games {10 * seats} --seed 2"
    found = arena(capsys, f"{flags} --records saved")
    games, own = [*map(read_record, sorted(Path("saved").iterdir()))], [*leads("saved", "random")]
    assert found["endings"] == Counter(game.result.reason for game in games)
    deals = [statistics.mean(own[at : at + seats]) for at in range(0, len(own), seats)]
    mean, reach = statistics.mean(deals), 2.262 * statistics.stdev(deals) / 10**0.5
    first = found["bots"][0]
    assert first["margin"] == pytest.approx(mean) and reach > 0
    assert first["margin_interval"] == pytest.approx([mean - reach, mean + reach], abs=1e-3)
    assert sum(bot["margin"] for bot in found["bots"]) == pytest.approx(0)
    lost = [
        (lead, number)
        for number, (lead, game) in enumerate(zip(own, games, strict=True))
        if game.result.winner not in (None, game.names.index("random"))
    ]
    assert [(loss["margin"], loss["game"]) for loss in found["worst_losses"]] == sorted(lost)[:3]
    assert untimed(arena(capsys, f"{flags} --jobs 2")) == untimed(found)


def test_each_of_the_worst_losses_has_a_command_that_opens_it(capsys):
    printed = run(capsys, "arena random greedy --games 10 --seed 2 --rules quick.toml").out
    commands = re.findall(r"cards?: p2pspite (.*)", printed)
    assert len(commands) == 3
    for command in commands:
        game = read_record(shlex.split(command, posix="\\" not in command)[1].strip('"'))
        assert game.names[game.result.winner] == "greedy"
        assert command.startswith("review") and game.names[int(command[-1]) - 1] == "random"


def test_a_gauntlet_has_the_first_bot_in_every_game_and_a_cross_table(capsys):
    found = arena(capsys, "greedy random b=random c=greedy --gauntlet --games 24 --seed 1")
    assert [bot["games"] for bot in found["bots"]] == [24, 8, 8, 8]
    table = found["cross_table"]
    assert table[0][0] is table[1][2] is None and table[0][3] == 0.5
    assert table[0][1] == 1 - table[1][0] > 0.5
    command = "arena greedy random c=greedy --round-robin --games 12 --rules quick.toml"
    assert re.search(r"3 random +\S+% +\S+% +- +-\d+ ± \d+", run(capsys, command).out)


@pytest.mark.parametrize("games", [1, 2, 6])
def test_a_few_deals_that_agree_are_no_certainty(capsys, games):
    low, high = arena(capsys, f"greedy greedy --games {games}")["bots"][0]["margin_interval"]
    assert high - low > 2


def test_a_short_sweep_is_not_shown_as_a_rating_that_could_be_nothing(capsys):
    assert "at least +127 Elo" in run(capsys, "arena greedy random --games 8 --seed 1").out
    table = run(capsys, "arena greedy random b=random --round-robin --games 6 --seed 1").out
    assert re.search(r"1 greedy .* \(won all\)", table)
