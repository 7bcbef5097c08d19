"""`review`: what it finds, what it may not look at, and what it prints."""

import json
import random
from pathlib import Path

import pytest

from harness.bots.workshop import SAMPLES, home, plugin, run  # noqa: F401
from harness.rules.tables import at
from p2pspite import Game, Move, load_bot, load_rules, position
from p2pspite.review.coach import judge_move
from p2pspite.review.game_review import review_of
from p2pspite.review.next_level import suggestion
from p2pspite.review.recorded import Decision
from p2pspite.storage.home import folder
from p2pspite.storage.local_record import LocalRecord


def judged(game, move):
    return judge_move(Decision(1, game.view(), Move.parse(move)), (), random.Random(0))


def record(path, bots=("random", "greedy"), names=None, seed=3):
    game, moves = Game(load_rules("quick.toml"), seed=seed), []
    players = [load_bot(bot)(random.Random(seed)) for bot in bots]
    while not game.result:
        moves.append(players[game.to_act].choose(game.view()))
        game.apply(moves[-1])
    LocalRecord(game.rules, names or bots, seed, moves).write(Path(path))
    return game, moves


@pytest.mark.parametrize(
    ("text", "move", "better", "reason"),
    [
        (
            "p1 hand: 5 9; p1 stack: 6; p2 stack: 12; b1: 4",
            "store 5 s1",
            "play 5 b1",
            "wins the game",
        ),
        (
            "p1 stack: 5; p2 hand: swap 9; p2 stack: 12 ?; b1: 4; phase: react p2",
            "pass",
            "spite swap p1",
            "about to win",
        ),
        (
            "p1 hand: 9; p1 stack: 9 ?; p2 stack: 12 ?; phase: malice",
            "malice p1",
            "malice p2",
            "closer",
        ),
    ],
)
def test_a_blunder_gets_the_better_move_and_its_reason(text, move, better, reason):
    found = judged(at(text), move)
    assert found.is_mistake and str(found.best) == better and reason in found.reason
    assert judged(at(text), better).loss == 0


def test_the_same_cards_in_another_order_cost_nothing():
    game = at("p1 hand: 5 9 12; p1 up: 6; b1: 4; b2: 4")
    assert judged(game, "play 5 b2").loss == judged(game, "play 5 b1").loss == 0


def test_hidden_cards_change_no_judgement():
    game, rng, losses = Game(seed=5), random.Random(2), 0
    for _ in range(30):
        move, other = rng.choice(game.legal_moves()), game.view().sample(rng)
        assert other.to_dict() != game.to_dict()
        found = judged(game, str(move))
        assert found == judged(other, str(move))
        losses += found.loss > 0.02
        game.apply(move)
    assert losses


def test_json_has_each_choice_with_a_position_that_reads_back(capsys):
    _, moves = record("game.spite")
    decisions = json.loads(run(capsys, "review game.spite --json").out)["decisions"]
    made = [str(move) for move in moves if str(move) != "pass"]
    for each in decisions:
        view = position(each["position"]).view()
        assert view.seat == each["seat"] and len(view.legal) > 1 and "?" in each["position"]
        assert (
            Move.parse(each["best"]) in view.legal and 0 <= each["loss"] <= each["win_chance"] <= 1
        )
        assert each["move"] in ("pass", made[each["n"] - 1])
    second = json.loads(run(capsys, "review game.spite --json --seat 2").out)["decisions"]
    assert second == [each for each in decisions if each["seat"] == 1]
    assert "from 1 to 2" in run(capsys, "review game.spite --seat 3", 2).err


def test_luck_and_play_add_up_and_blame_the_careless_seat(capsys):
    game, _ = record("game.spite")
    review = review_of(Path("game.spite"))
    (play, luck), (theirs, _) = review.play_and_luck(0), review.play_and_luck(1)
    assert play + luck == pytest.approx((game.result.winner == 0) - 0.5)
    assert play == pytest.approx(-theirs) and play < 0
    assert "Better: " in run(capsys, "review game.spite").out


def test_a_bot_agrees_with_its_own_game_and_hears_only_its_own_draws(capsys):
    record("game.spite")
    rows = json.loads(run(capsys, "review game.spite --bot greedy --json").out)["decisions"]
    assert {each["seat"] for each in rows if each["best"] != each["move"]} == {0}
    hear = """
        def observe(self, event):
            if event.kind == "draw":
                self.drawn = {*getattr(self, "drawn", ()), (event.seat, event.cards[0] is None)}
    """
    choose = """
        assert all(hidden == (seat != view.seat) for seat, hidden in getattr(self, "drawn", ()))
        return view.legal[0]
    """
    plugin("ears", choose, methods=hear)
    assert "ears.py differs in" in run(capsys, "review game.spite --bot ears.py").out
    plugin("broken", "return 1 / 0")
    assert "ZeroDivisionError" in run(capsys, "review game.spite --bot broken.py", 1).err


def test_a_lan_record_is_reviewed():
    assert review_of(SAMPLES / "record-2.spite", seat=0).of_seat(0)


def test_the_next_level_follows_the_last_games():
    assert suggestion() is None
    for number in range(2):
        path = folder("records") / f"2026-01-0{number + 1}-bots-a.spite"
        game, _ = record(path, ("greedy", "random"), ("Ann", "greedy"))
        assert game.result.winner == 0 and suggestion()[0] == ["easy", "casual"][number]
    for number in range(4):
        record(folder("records") / f"2026-02-0{number + 1}-bots-a.spite", names=("Ann", "planner"))
    assert suggestion() == ("steady", "you won 0 of your last 4 against planner")
