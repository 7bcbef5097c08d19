"""Short ways to set up, play and read a game."""

import random
from contextlib import suppress

from p2pspite.rules import BadRules, Game, Move, load_rules
from p2pspite.rules.cards import Card
from p2pspite.rules.house import PARTNERS, with_room_for
from p2pspite.rules.position import position
from p2pspite.rules.rulefile import extend
from p2pspite.rules.schema import PRESETS


def at(text, *moves, **changes):
    """The position after the moves. UP cards that it does not name are 12s, out of the way."""
    for seat in ("p1", "p2"):
        if f"{seat} up" not in text and f"{seat} stack" not in text:
            text += f"; {seat} up: 12"
    return play(position(text, extend(changes)), *moves)


def play(game, *moves):
    for move in moves:
        game.apply(Move.parse(move))
    return game


def legal(game, kind=""):
    return [str(move) for move in game.legal_moves() if str(move).startswith(kind)]


def faces(pile):
    return " ".join(str(Card(card & 31)) if card & 31 else "?" for card in pile)


def random_play(game, rng, limit=100_000):
    """Yield before each move the move that is about to be made."""
    for _ in range(limit):
        if game.result:
            return
        moves = game.legal_moves()
        # Playing when possible reaches complete piles, malice and wins far more often.
        building = [move for move in moves if move.kind in ("play", "wild")]
        move = rng.choice(building if building and rng.random() < 0.7 else moves)
        yield move
        game.apply(move)


def house_rules(rng):
    """A playable rule set with every key drawn at random. Its games are short."""
    wilds = [str(card) for card in Card if card.is_wild]

    def deck():
        return {"numbers": rng.randint(1, 5), **{name: rng.choice([0, 0, 1, 3]) for name in wilds}}

    while True:
        changes = {
            "extends": rng.choice(PRESETS),
            "max_players": rng.randint(2, 6),
            "deck": deck(),
            "second_deck": rng.choice([{}, deck()]),
            "deck_per_player": rng.random() < 0.3,
            "stack_size": rng.choice([rng.randint(1, 9), {"2": 6, "4": 2}]),
            "opening_hand": rng.randint(0, 10),
            "hand_size": rng.randint(1, 10),
            "store_piles": rng.randint(1, 6),
            "build_piles": rng.randint(1, 12),
            "complete_at": rng.randint(2, 13),
            "starter": rng.choice(["highest", "first"]),
            "forced": rng.sample(range(1, 6), rng.randint(0, 3)),
            "red": rng.sample([1, 2, 3, 5, "wilds", "stop", "wild"], rng.randint(0, 3)),
            "wild_needs_cover": rng.random() < 0.5,
            "wild_never": rng.sample(range(1, 14), rng.randint(0, 4)),
            "malice": rng.random() < 0.5,
            "completed_piles": rng.choice(["discard", "draw"]),
            "empty_draw": rng.choice(["reshuffle", "reshuffle", "end"]),
            "moves_per_turn": rng.choice([1, 4, 20]),
            "stalemate_rounds": rng.randint(1, 4),
            "reshuffle_limit": rng.choice([0, 2, 30]),
            "turn_limit": rng.choice([1, 30, 60, 60]),
        }
        family = random.Random(repr(changes))
        changes |= {
            "refill": family.choice(["start", "end"]),
            "store_order": family.choice(["any", "any", "same-or-one-lower"]),
            "malice_on_self": family.random() < 0.5,
            "exhausted_winner": family.choice(["nobody", "fewest"]),
            "build_piles": family.choice([changes["build_piles"], {"2": 2, "3": 5}]),
        }
        try:
            return extend(changes)
        except BadRules:
            continue


def family_game(case):
    """As `seeded_game`, with partners and with stacks of the players' own sizes."""
    rng, seats = random.Random(f"family {case}"), 4 + case // 3 % 2 * 2
    while True:
        rules = load_rules(PRESETS[case % 3]) if case < 6 else house_rules(rng)
        with suppress(BadRules):
            rules = with_room_for(PARTNERS.set_in(rules, "yes"), seats)
            return Game(
                rules, seats, case, [rng.randint(1, 4) for _ in range(seats)], notes=[]
            ), rng


def seeded_game(case):
    """A game and a generator. The first cases are the presets, and the rest are house rules."""
    rng = random.Random(case)
    rules = load_rules(PRESETS[case % 3]) if case < 12 else house_rules(rng)
    return Game(rules, 2 + case // 3 % (rules.most_seats - 1), seed=case, notes=[]), rng
