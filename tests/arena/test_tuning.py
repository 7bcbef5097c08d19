"""`bots tune`: what it finds, what it claims, and how it resumes."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from harness.bots.workshop import home, run  # noqa: F401
from p2pspite import load_rules
from p2pspite.arena.games import Outcome, Thinking
from p2pspite.arena.intervals import is_better, win_rate
from p2pspite.arena.match import Match
from p2pspite.arena.tuning import Param, Tuning
from p2pspite.bots.file_use import stamp_of
from p2pspite.bots.registry import builtin_bots
from p2pspite.cli import main
from p2pspite.common.errors import SpiteError

EAGER = """
from p2pspite import Bot, hookimpl

class Eager(Bot):
    def __init__(self, rng, keen: float = 0, idle=3, tag="x"):
        super().__init__(rng)
        assert idle != 13 and type(idle) is int
        self.keen = keen

    def choose(self, view):
        return view.plans(limit=1)[0].moves[0] if self.keen > 0.1 else view.legal[-1]

@hookimpl
def p2pspite_bots():
    return {"eager": Eager}
"""


@pytest.fixture(autouse=True)
def _eager(home):  # noqa: F811
    Path("eager.py").write_text(EAGER)


def coin_games(chance, log=None, most=10**9):
    """In place of real games: the tuned bot wins with the chance that its settings give."""

    def play(match, games):
        options = match.bots[1].options
        for number in games:
            if log is not None:
                if len(log) >= most:
                    raise KeyboardInterrupt
                log.append((match.deal_seed(number), options))
            won = random.Random(f"{match.seed} {number} {options}").random() < chance(options)
            efforts = (Thinking(bot, 0, "", 1, 0.0, 1 if bot == won else -1) for bot in (0, 1))
            yield Outcome(number, int(won), 2, tuple(efforts), b"")

    return play


def tuned(player, seed, games, rival="search", any_seed=False, said=None):
    bots = tuple(map(builtin_bots().resolve, ("search", rival)))
    params = [Param.read("work=0..1000")]
    say = (said if said is not None else []).append
    tuning = Tuning(Match(bots, load_rules(), games, seed), params, player, say)
    return tuning.run(any_seed=any_seed, fresh=False)


def test_a_setting_that_does_nothing_is_called_a_gain_under_one_time_in_twenty():
    verdicts = [tuned(coin_games(lambda _: 0.5), seed, 96) for seed in range(40)]
    assert sum(verdict.is_gain for verdict in verdicts) <= 2
    assert 0.46 < sum(verdict.rate.rate for verdict in verdicts) / len(verdicts) < 0.54


@pytest.mark.parametrize("deals", [3, 10, 50])
def test_equal_bots_seldom_look_unequal(deals):
    rng = random.Random(deals)
    runs = [Counter((rng.getrandbits(2).bit_count(), 2) for _ in range(deals)) for _ in range(2000)]
    assert 10 < sum(map(is_better, runs, runs[1:])) < 100
    assert 10 < sum(win_rate(each).low > 0.5 for each in runs) < 100


@pytest.mark.parametrize("rival", ["search", "greedy"])
def test_it_finds_a_peak_on_shared_deals_and_judges_on_fresh_ones(rival):
    def chance(options):
        return 0.8 - abs(options["work"] - 700) / 1200 if options else 0.5

    verdict = tuned(coin_games(chance, log := []), 1, 4000, rival)
    assert 600 < int(verdict.best.removeprefix("search:work=")) < 800 and verdict.is_gain
    assert 3900 < len(log) <= 4000 and (verdict.untuned is None) == (rival == "search")
    if verdict.untuned:  # whose games come first, on the verdict's deals
        log = log[500:] + log[:500]
    searched, judged = ({deal for deal, _ in part} for part in (log[:-1000], log[-1000:]))
    assert len({deal for deal, _ in log[:1900]}) == 31 and not searched & judged


def test_a_stopped_run_goes_on_with_its_seed_to_the_same_verdict():
    def chance(options):
        return options.get("work", 0) / 1000

    whole = tuned(coin_games(chance, log := []), 5, 400)
    with pytest.raises(KeyboardInterrupt):
        tuned(coin_games(chance, before := [], 250), 5, 400, any_seed=True)
    assert tuned(coin_games(chance, after := []), 6, 400, any_seed=True, said=(said := [])) == whole
    assert before + after == log and said[0].startswith("Resuming after 2")


def test_a_real_bot_is_tuned(capsys):
    command = "bots tune old=eager.py:tag=y --param keen=0..1 --param idle=1..9 --games 32 --seed 1"
    found = json.loads(run(capsys, f"{command} --rules quick.toml --json").out)
    assert found["best"].startswith('eager.py:tag="y",keen=0.') and found["games"] == 8
    assert found["interval"][0] < found["win_rate"] > 0.5
    run(capsys, ["arena", found["best"], "greedy", "--games", "2", "--rules", "quick.toml"])


def test_settings_that_break_the_bot_are_named(capsys):
    command = "bots --json tune eager.py --param idle=13..14 --against random --games 16 --seed 1"
    said = run(capsys, f"{command} --rules quick.toml")
    assert "games by faults. First it raised AssertionError" in said.err
    assert (found := json.loads(said.out))["faults"] and found["best"] == "eager.py:idle=14"


@pytest.mark.parametrize("rival", ["", "--against random"])
def test_a_bot_that_does_not_work_as_it_is_stops_before_any_trial(capsys, rival):
    command = f"bots tune eager.py:idle=13 --param idle=1..2 --games 16 --rules quick.toml {rival}"
    assert main(command.split()) == 1
    assert "nothing to compare with" in (said := capsys.readouterr().err) and "Trial" not in said


def test_a_rival_that_breaks_after_the_first_match_gives_no_verdict():
    games = coin_games(lambda _: 0.5, log := [])

    def breaking(match, numbers):
        for outcome in games(match, numbers):
            rival, own = outcome.efforts
            broken = Thinking(0, 1, "raised OSError", 1, 0.0, -1)
            yield outcome._replace(efforts=(broken if len(log) > 100 else rival, own))

    with pytest.raises(SpiteError, match="nothing to compare with: greedy"):
        tuned(breaking, 1, 800, "greedy")


def test_trials_never_mix_two_versions_of_a_file_that_the_bot_reads():
    (weights := Path("weights.json").absolute()).write_text("1")
    games = coin_games(lambda _: 0.5, log := [])

    def reading(match, numbers):
        for outcome in games(match, numbers):
            yield outcome._replace(files={str(weights): stamp_of(str(weights))})
            if len(log) == 30:
                weights.write_text("22")

    with pytest.raises(SpiteError, match=r"mix versions, as .*weights.json has changed"):
        tuned(reading, 1, 200)
    tuned(reading, 1, 200, said=(said := []))
    assert said[0].startswith("Starting again: ") and said[1].startswith("Trial 1/")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("search --param work=5", "NAME=LOW..HIGH"),
        ("search --param work=9..1", "lower number first"),
        ("search --param work=0...5", "NAME=LOW..HIGH"),
        ("search --param work=0..nan", "NAME=LOW..HIGH"),
        ("search --param depth=1..2", "It takes work"),
        ("search --param work=1..2 --param work=3..4", "one --param"),
        ("search --param work=1..2 --partners", "games of two"),
        ("cmd:python --param work=1..2", "no settings to tune"),
    ],
)
def test_a_bad_request_names_the_fix(capsys, words, advice):
    assert main(["bots", "tune", *words.split()]) == 2
    assert advice in capsys.readouterr().err
