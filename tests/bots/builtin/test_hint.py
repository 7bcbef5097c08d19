import pytest

from harness.bots.playing import bot
from harness.rules.tables import at, random_play, seeded_game
from p2pspite.engine.hint import hint


@pytest.mark.parametrize(
    ("text", "move", "reason"),
    [
        ("p1 hand: 1 9", "play 1 b1", "only legal move"),
        ("p1 hand: 9; p1 stack: 5; b1: 4", "play up b1", "It wins the game."),
        ("p1 hand: 5 6 11; p1 up: 7; b1: 4", "play 5 b1", "stack card out in 2 more moves."),
        ("p1 hand: 3 4; b1: 2", "play 3 b1", "empties your hand in 1 more move,"),
        ("p1 hand: 5 9 9; p2 up: 5; b1: 4", "play 5 b1", "past what the next player needs"),
        ("p1 hand: 13 9 9; p1 up: 5; b1: 12", "play 13 b1", "malice"),
        ("p1 hand: 9", "store 9 s1", "on an empty pile"),
        ("p1 stack: 5; p2 hand: stop 5; b1: 4; phase: react p2", "spite stop", "about to win"),
        ("p1 stack: 5 ?; p2 hand: stop 5; b1: 4; phase: react p2", "spite stop", "ends their turn"),
        ("p2 hand: stop 5; phase: react p2", "pass", "worth more later"),
        ("p1 hand: 5; phase: malice", "malice p2", "closer to winning"),
    ],
)
def test_the_reason_fits_the_move(text, move, reason):
    given, why = hint(at(text).view())
    assert str(given) == move
    assert reason in why


@pytest.mark.usefixtures("hasty_search")
@pytest.mark.parametrize("case", range(0, 30, 2))
def test_it_gives_the_move_of_search_and_one_line_every_time(case):
    game, rng = seeded_game(case)
    for number, _ in enumerate(random_play(game, rng, limit=90)):
        if number % 45 == 44:
            move, reason = hint(game.view())
            assert (move, reason) == hint(game.view())
            assert move is bot("search").choose(game.view())
            assert reason.endswith(".") and len(reason) < 80
