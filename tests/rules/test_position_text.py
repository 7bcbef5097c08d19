"""A game prints as text that reads back as the same game."""

import copy
import random
from collections import Counter

import pytest

from harness.rules.tables import seeded_game
from p2pspite import Game, position
from p2pspite.rules.errors import BadPosition
from p2pspite.rules.rulefile import extend


def moments(case):
    game, rng = seeded_game(case)
    if case % 10 == 9:
        game = Game(extend({"completed_piles": "draw", "complete_at": 4}), seed=case)
    while not game.result and game.turn < 150:
        if rng.random() < 0.04:
            yield game
        if game.turn == 9 and len(game.playing) > 2 and case % 3 == 0:
            game.leave([rng.choice(game.playing)])
        else:
            game.apply(rng.choice(game.legal_moves()))
    yield game


@pytest.mark.parametrize("case", range(0, 40, 3))
def test_the_game_that_is_read_back_looks_samples_and_goes_on_the_same(case):
    for game in moments(case):
        twin, ahead, rng = position(str(game)), game.copy(), random.Random(case)
        assert twin == game and hash(twin) == hash(game)
        for _ in range(3):
            for seat in ahead.playing:
                mine, theirs = twin.view(seat), ahead.view(seat)
                assert mine == theirs and hash(mine) == hash(theirs)
                assert mine.players == theirs.players
                guesses = [view.sample(random.Random(1)).to_dict() for view in (mine, theirs)]
                assert guesses[0] == guesses[1]
            for _ in range(25):
                assert twin.legal_moves() == ahead.legal_moves()
                if not ahead.result:
                    twin.apply(move := rng.choice(ahead.legal_moves()))
                    ahead.apply(move)
            assert (twin.to_dict(), twin.result) == (ahead.to_dict(), ahead.result)


@pytest.mark.parametrize("case", range(0, 40, 3))
def test_a_views_text_keeps_what_it_knew_and_has_no_hidden_card(case):
    for game in moments(case):
        view = game.view()
        assert position(str(view)).view(view.seat) == view
        assert str(view.sample(random.Random(0)).view(view.seat)) == str(view)


def test_the_cases_use_every_kind_of_line():
    texts = [str(game) for case in range(40) for game in moments(case)]
    for words in ("*", "at most", " lacks:", " from:", "left:", "result:", "react", "rules: {"):
        assert any(words in text for text in texts), words


def test_games_and_views_that_differ_are_not_equal():
    game = Game(seed=1)
    moved, by_game = copy.copy(game), {}
    by_game[moved] = "kept"
    moved.apply(moved.legal_moves()[0])
    assert game == Game(seed=1) and game not in (moved, Game(seed=2), str(game))
    assert game.view(0) not in (game.view(1), moved.view(0), None)
    assert by_game[moved] == "kept"
    assert position("p2 hand: 5* 9").view(0) != position("p2 hand: 5 9").view(0)


def test_house_rules_travel_with_the_text_whatever_their_name():
    game = Game(extend({"stack_size": 3, "deck": {"13": 0}, "complete_at": 9}, "a#b;c"), seed=-4)
    assert position(str(game).replace("\n", "; ")) == game


def test_a_damaged_text_is_refused_with_advice_or_gives_a_game_that_plays():
    rng, outcomes = random.Random(0), Counter()
    texts = [str(game.view()) for case in range(8) for game in moments(case)]
    for _ in range(400):
        words = rng.choice(texts).split(" ")
        words[rng.randrange(len(words))] = rng.choice([*words[-40:], "", "9x999", "?", "{"])
        try:
            game = position(" ".join(words))
        except ValueError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert game.result or game.view().sample(rng).legal_moves()
    assert min(outcomes.values()) > 20 and len(outcomes) == 2
    with pytest.raises(BadPosition, match="delete its `shuffle`"):
        position(str(Game(seed=1)).replace("p2 hand:", "p2 hand: ?\n#"))


def test_distinct_leaves_out_only_moves_that_swap_like_piles():
    view = position("p1 hand: 5 9; p1 up: 12; p1 s1: 5; p1 s2: 5; b1: 4; b2: 4; b3: 8").view()
    assert ", ".join(map(str, view.distinct)) == (
        "play 5 b1, play 9 b3, play s1 b1, store 5 s1, store 5 s3, store 9 s1, store 9 s3"
    )
