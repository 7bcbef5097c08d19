import pytest

from harness.rules.tables import faces, legal, random_play, seeded_game
from p2pspite.common.errors import SpiteError
from p2pspite.rules import Phase
from p2pspite.rules.position import position
from p2pspite.rules.position_text import diagram

TEXT = """
    rules: Twelves   # a comment; with a semicolon
    turn: p2
    P2 hand: 5, 9, WILD
    p2 stack: 4 ? ?
    p3 up: 7
    p1 s1: 8 7
    b1: 1 wild 3;  b2: 4
    draw: 3 12
"""


def test_named_cards_are_where_the_text_puts_them_and_the_rest_fill_the_deck():
    game = position(TEXT.replace("\n", "\r\n"))
    assert (game.rules.name, game.seats, game.to_act) == ("twelves", 3, 1)
    assert (faces(game.hands[1]), faces(game.stores[0][0])) == ("5 9 wild", "8 7")
    assert [*map(faces, game.builds)] == ["1 wild 3", "1 2 3 4", "", ""]
    assert [*map(len, game.stacks)] == [30, 3, 30]
    assert (faces(game.draw[:2]), len(game.cards())) == ("3 12", 162)
    assert game.view().players[1].stack == (4, None, None)
    assert legal(game, "play")[:2] == ["play 5 b2", "play up b1"]


def test_unnamed_cards_bring_no_surprise_and_follow_the_seed():
    games = [position(f"seats: 5; seed: {seed}") for seed in (0, 0, 1)]
    assert games[0].cards() == games[1].cards() != games[2].cards()
    assert all(2 < card & 31 < 14 for card in sum(games[0].hands + games[0].stacks, ()))


@pytest.mark.parametrize("case", range(20))
def test_a_diagram_reads_back(case):
    game, rng = seeded_game(case)
    for _ in random_play(game, rng, limit=150):
        if game.phase is not Phase.PLAY or rng.random() < 0.05:
            again = position(diagram(game), game.rules)
            assert (diagram(again), again.legal_moves()) == (diagram(game), game.legal_moves())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hand 5", "Cannot read `hand 5`"),
        ("p1 hnad: 5", "p1 hand"),
        ("p1 hand: 5 king", "`king` is no card"),
        ("p1 hand: wild", "1 of the card wild, and these rules have 0"),
        ("p1 hand: stop stop stop", "3 of the card stop"),
        ("draw:" + " ?" * 100, "more than the 110 cards"),
        ("p1 up: 4; p1 stack: 4", "given twice"),
        ("p1 up: 4 5", "takes one card"),
        ("p1 stack:", "needs a card"),
        ("p1 s5: 4", "last such pile is s4"),
        ("b9: 4", "last such pile is b8"),
        ("b1: 1 3", "must go up from 1"),
        ("b1: 13", "lower than 13"),
        ("seats: 2; p3 hand: 4", "no p3 among 2"),
        ("seats: two", "whole number"),
        ("p6 hand: 4", "2 to 5 players"),
        ("turn: me", "such as p1"),
        ("phase: react p2", "has a Spite"),
        ("rules: twelves; phase: malice", "if the rules have it"),
        ("rules: clasic", "Did you mean `classic`"),
        pytest.param("#" * 20_001, "at most 20000", id="long"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SpiteError, match=message):
        position(text)
