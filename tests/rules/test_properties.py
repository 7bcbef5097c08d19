"""What holds at every step of every game, under the presets and under generated house rules."""

import copy
import pickle
from collections import Counter
from itertools import chain, product

import pytest

from harness.rules.tables import play, random_play, seeded_game
from p2pspite.rules import Card, Game, IllegalMove, MalformedMove, Move, Phase
from p2pspite.rules.cards import FACE, is_open, serial
from p2pspite.rules.lookup import MEMBERS, Lookup, bits


def words(prefix, count):
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def every_move():
    cards = [str(card) for card in Card]
    sources, builds = [*cards, "up", *words("s", 6)], words("b", 12)
    aims = ["", *builds, *words("p", 6), *map(" ".join, product(words("p", 6), words("s", 6)))]
    for parts in [
        [["show", "pass"]],
        [["play"], sources, builds],
        [["wild"], sources[11:], sources, builds],
        [["store"], cards, words("s", 6)],
        [["malice"], words("p", 6)],
        [["spite"], cards[14:], aims],
    ]:
        for text in product(*parts):
            try:
                yield Move.parse(" ".join(text))
            except MalformedMove:
                continue


def by_the_book(game):
    """The legal moves, worked out again from a trace row, the slow and obvious way."""
    rules, state, me = game.rules, game.to_dict(), game.to_act
    if state["phase"] == "malice":
        return {
            f"malice p{seat + 1}" for seat in game.playing if seat != me or rules.malice_on_self
        }
    seats, hand = state["seats"], state["seats"][me]["hand"]
    heights = dict(zip(words("b", 12), map(len, state["builds"]), strict=False))
    others = {f"p{seat + 1}": seats[seat] for seat in game.playing if seat != me}
    aims = {
        "stop": [""] if me != game.active else [],
        "steal": [f"{p} s{n}" for p in others for n, s in enumerate(others[p]["stores"], 1) if s],
        "swap": list(others),
        "bury": [name for name, seat in others.items() if len(seat["stack"]) >= 2],
        "sweep": [pile for pile, height in heights.items() if height],
    }
    spites = {f"spite {card} {aim}".strip() for card in hand for aim in aims.get(card, [])}
    if state["phase"] == "react":
        return {"pass"} | spites
    reach = {card: card for card in hand} | {"up": seats[me]["stack"][0]}
    reach |= {f"s{n}": pile[-1] for n, pile in enumerate(seats[me]["stores"], 1) if pile}
    free = [pile for pile, height in heights.items() if not height]
    needs = {pile: height + 1 for pile, height in heights.items() if pile not in free[1:]}
    plays = {
        f"play {source} {pile}": value
        for (source, card), (pile, value) in product(reach.items(), needs.items())
        if card == str(value)
    }
    for forced in rules.forced:
        if str(forced) in [*hand, reach["up"]] and forced in needs.values():
            return {
                move for move, value in plays.items() if value in rules.forced and value <= forced
            }
    moves = set(plays) | spites
    for (source, card), (pile, value) in product(reach.items(), needs.items()):
        if not card.isdigit() and value not in rules.wild_never:
            if not rules.wild_needs_cover:
                moves.add(f"play {source} {pile}")
            elif value > 1:
                moves |= {f"wild {source} {c} {pile}" for c in reach if reach[c] == str(value + 1)}
    storable = set(hand) - set(map(str, rules.red))
    stores = {
        f"store {card} {pile}"
        for card, pile in product(storable, words("s", rules.store_piles))
        if rules.store_order == "any"
        or not (card + reach.get(pile, "none")).isdigit()
        or int(reach[pile]) in (int(card), int(card) + 1)
    }
    return moves | (stores or {"show"})


def assert_indexes_are_true(game):
    started = [slot for slot, pile in enumerate(game.builds) if pile]
    open_slots = started + [slot for slot, pile in enumerate(game.builds) if not pile][:1]
    needs = {slot: len(game.builds[slot]) + 1 for slot in open_slots}
    assert game.held == [bits(card & FACE for card in hand) for hand in game.hands]
    assert (game.started, game.fitting) == (bits(started), bits(needs.values()))
    assert [MEMBERS[slots] for slots in game.slots] == [
        tuple(slot for slot in needs if needs[slot] == face) for face in range(len(game.slots))
    ]


@pytest.mark.parametrize("case", range(90))
def test_no_card_is_made_or_lost_the_moves_are_the_books_and_the_game_ends(case):
    game, rng = seeded_game(case)
    deck = Counter(dict(enumerate(game.rules.totals(game.seats))))
    for _ in random_play(game, rng):
        cards = game.cards()
        assert Counter([card & FACE for card in cards]) == deck
        assert len(set(map(serial, cards))) == len(cards)
        assert sorted(map(str, game.legal_moves())) == sorted(by_the_book(game))
        assert_indexes_are_true(game)
        public = chain(game.discard, *game.builds, *chain(*game.stores))
        assert all(map(is_open, public)), "a LAN table would not know this card's face"
        assert (game.phase is Phase.REACT) == (game.to_act != game.active)
        if game.seats > 2 and rng.random() < 0.003:
            (short := game.copy()).leave([rng.choice(game.playing)])
            assert Counter([card & FACE for card in short.cards()]) == deck
    assert Counter([card & FACE for card in game.cards()]) == deck
    assert game.result.reason in ("stack", "stalemate", "turn-limit", "exhausted")
    assert game.turn <= game.rules.turn_limit
    assert game.legal_moves() == ()


def test_every_listed_move_applies_and_no_other_does():
    moves = list(every_move())
    for case in range(40):
        game, rng = seeded_game(case)
        for _ in random_play(game, rng, limit=120):
            for move in game.legal_moves()[:: rng.randint(1, 4)]:
                game.copy().apply(move)
            before = game.to_dict()
            for move in set(rng.sample(moves, 12)) - set(game.legal_moves()):
                with pytest.raises(IllegalMove, match=r"\w.*\.$"):
                    game.apply(move)
            assert game.to_dict() == before


@pytest.mark.parametrize("case", range(6))
@pytest.mark.parametrize(
    "duplicate", [lambda game: game.copy(), copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_independent_and_goes_on_the_same(case, duplicate):
    game, rng = seeded_game(case)
    list(random_play(game, rng, limit=30))
    twin, before = duplicate(game), game.to_dict()
    moves = [str(move) for move in random_play(game, rng, limit=400)]
    assert twin.to_dict() == before
    play(twin, *moves)
    assert (twin.cards(), twin.ruled_out, twin.result) == (
        game.cards(),
        game.ruled_out,
        game.result,
    )


class Whole:
    """A number that is no int, as numpy's are not."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


def test_plain_or_compiled_a_game_takes_the_same_arguments(tmp_path):
    (path := tmp_path / "quick.toml").write_text("stack_size = 2")
    game = Game(path, Whole(3), Whole(7))
    assert game.view(Whole(1)).to_dict() == Game(str(path), 3, 7).view(1).to_dict()
    with pytest.raises(TypeError):
        Game(seed="seven")
    with pytest.raises(AttributeError):
        game.score = 0


def test_a_lookup_table_stays_right_and_bounded():
    squares = Lookup(lambda number: number * number)
    assert all(squares[number] == number * number for number in range(50_000))
    assert 0 < len(squares) < 20_000
