"""The adapters, with partners."""

import random

import pytest

from harness.rules.tables import family_game, random_play
from p2pspite.research.compact import CompactActions
from p2pspite.research.encoding import Encoding, payoffs
from p2pspite.research.undealt import UndealtGame
from p2pspite.rules import Reason, Result
from p2pspite.rules.rulefile import extend


@pytest.mark.parametrize("case", range(8))
def test_an_action_takes_the_partners_card_from_any_seat(case):
    game, rng = family_game(case)
    encoding, compact = Encoding(game.rules, game.seats), CompactActions(game.rules, game.seats)
    for _ in random_play(game, rng, limit=120):
        view = game.view()
        assert [encoding.move(n, view.seat) for n in encoding.legal(view)] == list(view.legal)
        assert set(compact.legal(view).values()) >= set(view.distinct)
        assert encoding.observe(view).shape == (encoding.size,)


def test_both_partners_are_paid_by_the_rest():
    assert payoffs(Result(2, Reason.STACK, 0), 4) == [1, -1, 1, -1]
    assert payoffs(Result(1, Reason.STACK, 4), 6) == [-0.5, 1, -0.5, -0.5, 1, -0.5]


def test_with_cards_as_chance_a_partner_is_not_asked_for_a_spite():
    play, rng, asked = UndealtGame(extend({"partners": True}), 4), random.Random(0), set()
    for _ in range(600):
        if play.waiting:
            play.deal(rng.choices(range(len(left := play.chances())), left)[0])
        else:
            asked.add((play.game.to_act - play.game.active) % 4)
            play.apply(rng.choice(play.game.legal_moves()))
    assert asked == {0, 1, 3}
