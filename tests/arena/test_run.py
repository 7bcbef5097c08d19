import gc
import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from harness.bots.workshop import SAMPLES, arena, home, plugin, run, untimed, wait_for  # noqa: F401
from p2pspite.arena.checkpoint import claim, read_progress
from p2pspite.arena.games import Outcome, Thinking
from p2pspite.arena.match import Match
from p2pspite.arena.report import results
from p2pspite.arena.run import Run
from p2pspite.arena.workers import FinishedGames, in_order, play_here
from p2pspite.bots.entry import Confinement
from p2pspite.bots.registry import load_bots
from p2pspite.common.errors import SpiteError
from p2pspite.rules import load_rules


def match(seed=1, games=12, name="greedy", plugins=(), trust=False):
    registry = load_bots(plugins, confinement=Confinement(trust))
    return Match(
        (registry.get(name), registry.get("random")), load_rules("quick.toml"), games, seed
    )


def interrupted(whole):
    def five_games(match, games):
        yield from play_here(match, games[:5])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        whole.play(five_games)


def finish(whole, **flags):
    """The results, and the games that had to be played for them."""
    asked = []
    whole.play(lambda match, games: asked.append(games) or play_here(match, games), **flags)
    return untimed(results(whole.match, whole.tally, None)), asked[0]


def test_seeds_are_shared_by_a_deal_and_by_nothing_else():
    games = match()
    assert games.deal_seed(0) == games.deal_seed(1) != games.deal_seed(2)
    seeds = [games.bot_seed(game, seat) for game in range(4) for seat in range(2)]
    seeds += [games.deal_seed(0), games.deal_seed(2), match(seed=2).deal_seed(0), games.seed]
    assert min(abs(a - b) for i, a in enumerate(seeds) for b in seeds[:i]) > 2**32


def test_an_interrupted_run_goes_on_to_the_same_result_and_trace(home):  # noqa: F811
    whole, _ = finish(Run(match(), trace=Path("whole")))
    interrupted(Run(match(), trace=Path("parts")))
    with Path("parts").open("a") as trace:
        trace.write('{"half a row')
    assert finish(Run(match(), trace=Path("parts"))) == (whole, range(4, 12))
    assert Path("parts").read_bytes() == Path("whole").read_bytes()
    assert not list((home / "arena").iterdir())


def test_a_run_with_no_seed_of_its_own_resumes_with_the_old_one():
    interrupted(Run(match(seed=5), any_seed=True))
    assert finish(Run(match(seed=6)))[1] == range(12)
    found, played = finish(Run(match(seed=6), any_seed=True))
    assert (found["seed"], played) == (5, range(4, 12))


def test_fresh_starts_again():
    interrupted(Run(match()))
    assert finish(Run(match()), fresh=True)[1] == range(12)


def test_an_edit_to_a_helper_of_the_bot_starts_again(capsys):
    Path("_helper.py").write_text("")
    games = match(name="mine", plugins=[plugin("mine", top="import _helper")], games=6)
    interrupted(Run(games))
    Path("_helper.py").write_text("DEPTH = 2")
    assert finish(Run(games))[1] == range(6)
    assert "code has changed" in capsys.readouterr().err


def test_a_lost_trace_or_damaged_progress_starts_again(home):  # noqa: F811
    interrupted(Run(match(), trace=Path("trace")))
    Path("trace").unlink()
    assert finish(Run(match(), trace=Path("trace")))[1] == range(12)
    interrupted(Run(match()))
    (saved,) = (home / "arena").glob("*.json")
    saved.write_text(saved.read_text().replace('"games": 4', '"games": 6'))
    assert finish(Run(match()))[1] == range(12)


def test_twin_runs_do_not_share_progress():
    with claim("command") as first, claim("command") as second:
        assert first and second is None


def test_the_sample_opens_and_a_newer_version_is_refused():
    progress = read_progress(SAMPLES / "arena-progress-v1.json")
    assert (progress.seed, progress.tally.games, progress.tally.deals.total()) == (1, 4, 2)
    Path("newer").write_text('{"version": 4}')
    with pytest.raises(SpiteError, match="Upgrade"):
        read_progress(Path("newer"))


def test_a_killed_run_resumes(home, capsys):  # noqa: F811
    choose = """
        if os.path.exists("slow") and self.first:
            self.first = False
            time.sleep([1.1, 90][next(GAMES)])
        return view.legal[0]
    """
    plugin("waits", choose, top="import itertools; GAMES = itertools.count()", methods="first = 1")
    flags = "waits random --plugins waits.py --seed 1 --games 6 --time-limit 100"
    whole = arena(capsys, flags)
    Path("slow").touch()
    command = [sys.executable, "-m", "p2pspite", "arena", *flags.split(), "--rules", "quick.toml"]
    with subprocess.Popen(command) as running:
        try:
            wait_for(lambda: list((home / "arena").glob("*.json")))
        finally:
            running.kill()
    Path("slow").unlink()
    (saved,) = (home / "arena").glob("*.json")
    assert json.loads(saved.read_text())["progress"]["tally"]["games"] == 2
    resumed = run(capsys, [*command[3:], "--json"])
    assert "Resuming after 2 games" in resumed.err
    assert untimed(json.loads(resumed.out)) == untimed(whole)


def made_up(number):
    efforts = tuple(Thinking(bot, 1, "raised", 9, 0.1) for bot in range(2))
    return Outcome(number, (0, 1, None, 0, 0)[number % 5], 18, efforts, b"")


def test_memory_is_flat_at_ten_times_the_games(request):
    def peak(games):
        whole = Run(match(games=games))
        tracemalloc.start()
        whole.play(lambda match, numbers: (made_up(number) for number in numbers))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert whole.tally.games == games
        return most

    # Python keeps 2,000 freed tuples, which count as memory. A collection would let them go.
    gc.disable()
    request.addfinalizer(gc.enable)
    peak(2500)
    assert peak(10_000) < peak(1000) + 30_000


def test_only_a_few_batches_are_ever_queued():
    queued = []

    class Done:
        def __init__(self, games):
            queued.append(games)
            self.result = lambda: FinishedGames([*map(made_up, games)], 0.01 * len(games))

    outcomes = in_order(Done, range(10**9), lambda: 2, 0.2)
    assert [outcome.number for outcome in islice(outcomes, 1000)] == list(range(1000))
    assert queued[-1].stop < 1300


READS = {
    "opened at each game": "int(pathlib.Path('data/weights').read_text())",
    "read unseen": "int(subprocess.check_output([sys.executable, '-I', 'data/reader']))",
}


@pytest.mark.parametrize("in_process", [False, True])
@pytest.mark.parametrize("how", READS)
def test_a_change_to_the_bots_data_starts_again(how, in_process, capsys):
    Path("data").mkdir()
    Path("data/reader").write_text("print(open('data/weights').read())")
    Path("data/weights").write_text("0")
    begin = f"def __init__(self, rng): self.pick = {READS[how]}"
    path = plugin("mine", "return view.legal[self.pick]", top="import subprocess", methods=begin)
    games = replace(match(name="mine", plugins=[path], games=6), in_process=in_process)
    interrupted(Run(games))
    assert finish(Run(games))[1] == range(4, 6)
    interrupted(Run(games))
    Path("data/weights").write_text("-1")
    assert finish(Run(games))[1] == range(6)
    assert (
        "no longer plays" if "unseen" in how else "weights has changed"
    ) in capsys.readouterr().err


def test_a_bot_that_keeps_notes_or_never_repeats_itself_still_resumes(capsys):
    choose = "open('notes', 'a').write('x'); open('notes').read(); return random.choice(view.legal)"
    games = match(name="mine", plugins=[plugin("mine", choose)], games=6, trust=True)
    interrupted(Run(games))
    assert finish(Run(games))[1] == range(4, 6)
    assert "changed" not in capsys.readouterr().err


def test_data_that_changes_during_a_run_gets_a_warning(capsys):
    Path("weights").write_text("0")
    path = plugin("mine", methods="def __init__(self, rng): open('weights').read()")

    def edited(match, games):
        for outcome in play_here(match, games):
            Path("weights").write_text("1" * outcome.number)
            yield outcome

    Run(match(name="mine", plugins=[path], games=4)).play(edited)
    assert capsys.readouterr().err.count("weights has changed, so this run mixes") == 1


def test_the_sample_of_version_2_opens():
    progress = read_progress(SAMPLES / "arena-progress-v2.json")
    assert sum(progress.tally.endings.values()) == progress.tally.games == 4
    assert progress.tally.losses[0].moves and progress.first_deal


def test_the_sample_of_version_3_opens():
    tally = read_progress(SAMPLES / "arena-progress-v3.json").tally
    assert {loss.bot for loss in tally.losses} == {0, 1} and tally.gaps == []
    assert [times for times, _ in tally.bots[0].kinds.values()] == [tally.endings["forfeit"]]
