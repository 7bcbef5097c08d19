"""A seat is told all that it may know and nothing more, and `sample` fits that."""

import pickle
import random
from collections import Counter

import pytest

from harness.rules.tables import at, faces, play, random_play, seeded_game
from p2pspite.rules import Card, EventKind, Game, Move, Phase, View
from p2pspite.rules.cards import FACE, SEEN, serial
from p2pspite.rules.events import narrate
from p2pspite.rules.lookup import MEMBERS


def samples(view, count=150):
    rng = random.Random(0)
    return [view.sample(rng) for _ in range(count)]


def dealt_again(game, seat, rng):
    """The same game but for the faces that `seat` cannot see, and the shuffles to come."""
    hidden = [card for card in game.cards() if not card & SEEN and card not in game.hands[seat]]
    shuffled = rng.sample(hidden, len(hidden))
    swaps = {old: old & ~FACE | new & FACE for old, new in zip(hidden, shuffled, strict=True)}
    twin = game.copy()
    twin.replace_hidden(lambda pile: tuple(swaps.get(card, card) for card in pile))
    twin.seed += 1
    return twin, swaps


@pytest.mark.parametrize("case", range(30))
def test_nothing_that_a_bot_receives_changes_when_only_hidden_cards_do(case):
    game, rng = seeded_game(case)
    for _ in random_play(game, rng, limit=400):
        if rng.random() < 0.1:
            seat = game.to_act
            twin, swaps = dealt_again(game, seat, rng)
            # A pickle holds everything that can be reached from the view.
            assert pickle.dumps(twin.view(seat)) == pickle.dumps(game.view(seat))
            assert samples(twin.view(), 1)[0].cards() == samples(game.view(), 1)[0].cards()
            notes = [
                note._replace(cards=tuple(swaps.get(card, card) for card in note.cards))
                if note.kind is not EventKind.UP
                else note
                for note in game.notes[-30:]
            ]
            assert narrate(notes, seat) == narrate(game.notes[-30:], seat)


def test_nobody_hears_who_was_asked_for_a_spite():
    def heard(hand, *passes):
        game = at(f"b1: 2; p1 hand: 3 9; p2 hand: {hand}; p3 hand: 8; p3 up: 5")
        game.notes = []
        play(game, "play 3 b1")
        during = game.view(2).to_dict()
        play(game, *passes)
        return during, narrate(game.notes, 2), game.view(0).to_dict(), game.view(0).legal

    assert heard("stop", "pass") == heard("8")


@pytest.mark.parametrize("case", [*range(45), 293, 444])  # the last two mix batches heavily
def test_a_sample_is_a_whole_game_that_looks_the_same_to_the_seat(case):
    game, rng = seeded_game(case)
    deck = Counter(card & FACE for card in game.cards())
    lacks = {}  # by serial: the values that a hidden card was shown not to be
    for move in random_play(game, rng, limit=500):
        if rng.random() < 0.08:
            view = game.view(seat := rng.choice(game.playing))
            sample = view.sample(rng)
            assert Counter(card & FACE for card in sample.cards()) == deck
            assert sample.view(seat).to_dict() == view.to_dict()
            assert seat != game.to_act or sample.legal_moves() == game.legal_moves()
            assert not [c for c in sample.cards() if c & FACE in lacks.get(serial(c), ())]
            for batch in game.batches:
                counts = Counter(card & FACE for card in batch.among(sample.cards()))
                truth = Counter(card & FACE for card in batch.among(game.cards()))
                assert counts == truth or not batch.exact
                assert all(truth[face] <= batch.counts[face] for face in truth)
            list(random_play(sample, rng, limit=10))
        if game.phase is Phase.PLAY:
            for card in game.hands[game.active]:
                lacks.setdefault(serial(card), set()).update(MEMBERS[game.values_denied_by(move)])


def test_a_sample_keeps_the_two_decks_apart():
    for sample in samples(Game(seed=3).view(), 50):
        bordered = sum(sample.stacks + sample.hands, ()) + sample.draw[:-58]
        assert Counter(card & FACE for card in bordered) == dict.fromkeys(range(1, 14), 4)


def test_a_sample_keeps_stolen_shown_and_buried_cards():
    game = at(
        "p1 hand: steal bury 9 8; p2 hand: 2 2 2; p2 s1: 6; p2 stack: 7 10 ?; draw: 2 stop stop",
        *("spite steal p2 s1", "spite bury p2", "store 9 s1"),
    )
    game.set_hand(1, game.hands[1][:4])
    play(game, "show")
    assert {faces(sample.hands[0][1:2]) for sample in samples(game.view(1))} == {"6"}
    for sample in samples(game.view(0)):
        assert (faces(sample.hands[1]), faces(sample.stacks[1][::2])) == ("2 2 2 2", "10 7")


def test_a_sample_respects_what_forced_moves_rule_out_and_no_more():
    game = at("b1: 1; p1 hand: 9 8 8; p2 hand: 7 7 7 7 7; draw: 5 5 5", "store 9 s1", "store 7 s1")
    hands = [faces(sample.hands[0]).split() for sample in samples(game.view(1))]
    assert not {"1", "2"} & {card for hand in hands for card in hand[:2]}
    assert {"1", "2"} <= {card for hand in hands for card in hand[2:]}


def test_a_two_is_ruled_out_only_if_it_would_have_fitted():
    game = at("p1 hand: 9 8 8", "store 9 s1")
    held = {card & FACE for sample in samples(game.view(1)) for card in sample.hands[0]}
    assert held & {1, 2} == {2}


def test_a_stolen_card_rules_nothing_out_of_later_draws():
    game = at("p1 hand: steal 9; p2 s1: 6; p2 hand: 7 7 7 7 7; draw: 5 5 5 5")
    play(game, "spite steal p2 s1", "store 9 s1", "store 7 s1")
    assert 1 in {card & FACE for sample in samples(game.view(1)) for card in sample.hands[0]}


def test_a_sample_draws_reshuffled_cards_from_the_discards():
    game = at("p1 hand: 9; p2 hand:; discard: rest")
    discards = sorted(card & FACE for card in game.discard)
    for sample in samples(play(game, "store 9 s1").view(0), 20):
        assert sorted(card & FACE for card in sample.hands[1] + sample.draw) == discards


def test_samples_are_spread_evenly():
    view = Game("twelves", seed=0).view()
    unseen = 18 - [*view.hand, *(player.up for player in view.players)].count(Card.WILD)
    wilds = sum(card & FACE == Card.WILD for game in samples(view, 400) for card in game.hands[1])
    assert wilds / 2000 == pytest.approx(unseen / 155, abs=0.025)


def test_a_view_names_its_parts_and_does_not_change():
    game = at("turn: p2; p2 hand: 5 9; p2 stack: 7 ?; p2 s2: 8 3; b1: 4; p3 up: 6; discard: 2")
    view, move = game.view(), Move.parse("play 5 b1")
    play(game, "play 5 b1", "store 9 s1")
    assert (view.seat, view.hand, view.up, view.stack_size) == (1, (5, 9), 7, 2)
    assert (view.stores[1], view.builds[0], view.discard) == ((8, 3), (1, 2, 3, 4), (2,))
    assert [(player.seat, player.up) for player in view.opponents] == [(2, 6), (0, 12)]
    assert (view.legal[0], view.card(move), view.draw_size) == (move, 5, 73)


def test_events_tell_a_turn_in_order():
    game = at("b1: 12; p1 stack: 13 4; p1 hand: 9; p2 hand: 8 8 8 8; draw: 3 6")
    game.notes = []
    play(game, "play up b1", "malice p2", "store 9 s1")
    told = [(event.kind, event.seat, event.cards) for event in narrate(game.notes, 0)]
    assert told == [
        ("move", 0, (13,)),
        ("up", 0, (4,)),
        ("complete", 0, tuple(range(1, 14))),
        ("move", 0, ()),
        ("move", 0, (9,)),
        ("turn", 1, ()),
        ("draw", 1, (None,)),
    ]
    assert narrate(game.notes, 1)[-1].cards == (6,)


@pytest.mark.parametrize("case", range(0, 30, 2))
def test_a_view_goes_to_another_process_with_nothing_lost(case):
    game, rng = seeded_game(case)
    for _ in random_play(game, rng, limit=300):
        if rng.random() < 0.05:
            view = game.view(rng.choice([game.to_act, 0]))
            copy = pickle.loads(pickle.dumps(view))
            assert (copy.to_dict(), copy.legal) == (view.to_dict(), view.legal)
            assert copy.sample(random.Random(0)).cards() == view.sample(random.Random(0)).cards()
            assert not view.legal or copy.as_game().legal_moves() == view.legal


def test_a_view_cannot_be_changed_and_holds_no_game():
    view = Game(seed=0).view()
    with pytest.raises(AttributeError, match="cannot be changed"):
        view.legal = ()
    assert hash(view.known) and not any(isinstance(each, Game) for each in vars(view).values())
    view.as_game().apply(view.legal[0])
    assert view.to_dict() == Game(seed=0).view().to_dict()
    assert view.without_moves.legal == () != view.legal


def test_the_public_view_has_no_hand_though_all_have_seen_a_card_of_it():
    view = View.public(at("p1 hand: stop* 9"))
    assert view.hand == () and view.players[0].hand == (Card.STOP, None)
    assert view.with_only(()).hand == pickle.loads(pickle.dumps(view)).hand == ()
