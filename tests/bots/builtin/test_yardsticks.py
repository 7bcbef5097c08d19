"""`random` and `greedy`, which every other bot is measured against."""

import hashlib
from collections import Counter

import pytest

from harness.bots.playing import bot, play_out, turn
from harness.rules.tables import at
from p2pspite.rules import Game


def test_random_picks_every_legal_move_about_as_often():
    view, player = at("p1 hand: 5 9; b1: 4").view(), bot("random")
    picks = Counter(player.choose(view) for _ in range(200 * len(view.legal)))
    assert set(picks) == set(view.legal)
    assert all(150 < count < 250 for count in picks.values())


@pytest.mark.parametrize(
    ("rules", "seats", "digest"),
    [
        ("boxed", 2, "1149399d21120226"),
        ("boxed", 5, "d84b8018fef38f3e"),
        ("classic", 3, "69a43eb8c914e780"),
        ("twelves", 2, "9b3308bd1b04f56c"),
    ],
)
def test_greedy_plays_as_it_always_has(rules, seats, digest):
    games = [play_out(Game(rules, seats, seed), ["greedy"] * seats) for seed in range(5)]
    text = "\n".join(str(move) for moves in games for move in moves)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


def test_greedy_takes_the_route_that_spares_its_wild():
    game = at("p1 hand: wild 5 11; p1 up: 7; p1 s1: 6; b1: 4", extends="twelves")
    assert turn("greedy", game)[:3] == ["play 5 b1", "play s1 b1", "play up b1"]


def test_greedy_stores_on_the_next_card_up():
    game = at("p1 hand: 8 4; p1 s1: 3; p1 s2: 9; p1 s3: 12")
    assert turn("greedy", game) == ["store 8 s2"]
