"""Where `classic` and `twelves` differ from `boxed`."""

from collections import Counter

import pytest

from harness.rules.tables import at, faces, legal, play
from p2pspite.rules import BadRules, Game, Phase

both = pytest.mark.parametrize("preset", ["classic", "twelves"])


@pytest.mark.parametrize(
    ("preset", "seats", "each", "wilds", "stack", "builds"),
    [("classic", seats, 4 * seats, 4 * seats, 20, 3) for seats in (2, 3, 4)]
    + [("twelves", seats, 12, 18, 30 if seats < 5 else 20, 4) for seats in range(2, 7)],
)
def test_the_deal(preset, seats, each, wilds, stack, builds):
    game = Game(preset, seats, seed=0)
    numbers = {str(value): each for value in range(1, 13)}
    assert Counter(faces(game.cards()).split()) == numbers | {"wild": wilds}
    for player in game.view().players:
        assert (len(player.stack), len(player.hand), len(player.stores)) == (stack, 5, 4)
    assert len(game.builds) == builds


@pytest.mark.parametrize(("preset", "seats"), [("classic", 5), ("twelves", 7)])
def test_too_many_players(preset, seats):
    with pytest.raises(BadRules, match=f"2 to {seats - 1} players"):
        Game(preset, seats)


def test_in_classic_the_highest_up_card_starts_and_a_king_is_13():
    kings = 0
    for seed in range(30):
        game = Game("classic", 3, seed)
        ups = [min(player.up, 13) for player in game.view().players]
        assert game.active == ups.index(max(ups))
        kings += 13 in ups
    assert kings


def test_in_twelves_the_first_seat_starts():
    assert {Game("twelves", 4, seed).active for seed in range(10)} == {0}


@both
def test_a_wild_is_played_anywhere_and_may_stay_on_top(preset):
    game = at("b1: 1 wild; b3: 6; p1 hand: wild 4", extends=preset)
    assert legal(game, "play") == ["play wild b1", "play wild b2", "play wild b3"]
    assert legal(game, "wild") == []
    assert faces(play(game, "play wild b1", "play 4 b1").builds[0]) == "1 wild wild 4"


@both
def test_wilds_and_twos_can_be_stored_and_a_stored_or_up_wild_played(preset):
    game = at("p1 hand: wild 2; p1 up: wild; p1 s2: wild", extends=preset)
    assert {"store wild s1", "store 2 s1", "play up b1", "play s2 b1"} <= set(legal(game))


@both
def test_no_move_is_forced(preset):
    assert "store 1 s1" in legal(at("b1: 1; p1 hand: 1 2", extends=preset))


@pytest.mark.parametrize(("preset", "piles"), [("classic", 3), ("twelves", 4)])
def test_no_pile_starts_while_every_slot_is_taken(preset, piles):
    full = "; ".join(f"b{slot + 1}: 2" for slot in range(piles))
    assert legal(at(f"{full}; p1 hand: 1", extends=preset), "play") == []


@both
@pytest.mark.parametrize("card", ["12", "wild"])
def test_a_pile_is_complete_at_12_with_no_malice(preset, card):
    game = at(f"b1: 11; p1 hand: {card} 9", f"play {card} b1", extends=preset)
    assert (game.builds[0], game.phase, game.to_act) == ((), Phase.PLAY, 0)


def test_in_classic_a_complete_pile_is_shuffled_into_the_draw_pile_at_once():
    game = at("b1: 11; p1 hand: 12 9", extends="classic")
    unshuffled = f"{faces(game.draw)} {faces(game.builds[0])} 12".split()
    shuffled = faces(play(game, "play 12 b1").draw).split()
    assert shuffled != unshuffled
    assert (sorted(shuffled), game.discard) == (sorted(unshuffled), ())


def test_classic_is_exhausted_only_when_a_card_must_be_taken():
    game = at("p1 hand: 9; p2 hand: 8 8 8 8; draw: 7; discard: rest", extends="classic")
    assert play(game, "store 9 s1").result is None
    assert play(game, "store 8 s1").result == (None, "exhausted")


def test_in_twelves_complete_piles_wait_until_the_draw_pile_is_empty():
    game = at("b1: 11; p1 hand: 12 9; p2 hand: 8; discard: rest", extends="twelves")
    game.discard = ()
    assert len(play(game, "play 12 b1").discard) == 12
    assert (len(play(game, "store 9 s1").draw), game.discard) == (8, ())
