"""What holds for all of the built-in bots, in any rule set."""

import random

import pytest

from harness.bots.playing import BOTS, bot, play_out
from harness.rules.tables import random_play, seeded_game
from p2pspite.rules import Game

pytestmark = pytest.mark.usefixtures("hasty_search")

THINKERS = ["greedy", "casual", "planner", "search"]


def test_the_ladder_is_offered_in_order():
    assert list(BOTS) == ["random", "greedy", "casual", "steady", "planner", "search"]


@pytest.mark.parametrize("case", range(0, 36, 2))
@pytest.mark.parametrize("name", THINKERS)
def test_moves_are_legal_for_a_bot_that_is_overruled_or_asked_again(name, case):
    game, rng = seeded_game(case)
    bots = [bot(name) for _ in range(game.seats)]
    for number, _ in enumerate(random_play(game, rng, limit=150)):
        if name != "search" or number % 40 == 39:
            view, player = game.view(), bots[game.to_act]
            move = player.choose(view)
            assert move in view.legal
            assert player.choose(game.view()) in view.legal


@pytest.mark.parametrize("case", range(3, 30, 2))
def test_planners_and_greedy_finish_a_game_together(case):
    game, _ = seeded_game(case)
    play_out(game, (["planner", "greedy", "greedy"] * 2)[: game.seats])
    assert case >= 12 or game.result.reason in ("stack", "exhausted")


@pytest.mark.parametrize("case", range(3))
@pytest.mark.parametrize("name", THINKERS)
def test_the_hidden_cards_change_nothing(name, case):
    game, rng = seeded_game(case)
    for number, _ in enumerate(random_play(game, rng, limit=100)):
        if number % 25 == 24:
            other = game.view().sample(random.Random(number))
            assert bot(name).choose(other.view()) is bot(name).choose(game.view())


@pytest.mark.parametrize(
    ("better", "worse", "games", "least"),
    [("greedy", "random", 6, 6), ("planner", "greedy", 12, 8)],
)
@pytest.mark.parametrize("rules", ["boxed", "twelves"])
def test_a_higher_rung_wins(rules, better, worse, games, least):
    wins = 0
    for number in range(games):
        game, seat = Game(rules, 2, number // 2), number % 2
        play_out(game, [worse, better] if seat else [better, worse])
        wins += game.result.winner == seat
    assert wins >= least


@pytest.mark.parametrize("case", [0, 2, 13, 17, 22])
def test_the_same_seed_gives_search_the_same_moves(case):
    games = [seeded_game(case)[0] for _ in range(2)]
    bots = [bot("search", seed=7) for _ in games]
    for _ in range(6):
        if not games[0].result:
            moves = [player.choose(game.view()) for player, game in zip(bots, games, strict=True)]
            assert moves[0] is moves[1]
            for game in games:
                game.apply(moves[0])
