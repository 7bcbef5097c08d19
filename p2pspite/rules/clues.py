"""The lines of a position that say what everyone knows of its hidden cards.

shuffle 1: 3x2 stop      # the faces still hidden of that shuffle: two 3s and a stop
shuffle 2: at most 3 4   # after hidden cards were mixed, only a bound is known
draw from: 1x2 2         # the shuffle of each hidden card, if there are several
p2 hand lacks: 1+2 1 -   # what forced moves have shown each hidden card not to be
"""

import re
from collections.abc import Iterable, Mapping
from itertools import count, groupby

from p2pspite.common.text import clean
from p2pspite.rules.batches import Batch, hiding, without_open
from p2pspite.rules.cards import (
    BY_FACE,
    BY_NAME,
    FACE,
    FACE_COUNT,
    SEEN,
    SERIAL_SHIFT,
    Pile,
    serial,
    spread,
)
from p2pspite.rules.errors import BadPosition
from p2pspite.rules.lookup import BIT, MEMBERS, bits
from p2pspite.rules.ruleset import MAX_CARDS
from p2pspite.rules.state import SEAT_BITS, State

CLUE_KEY = re.compile(r"shuffle [1-9][0-9]{0,2}|(p[1-9] (hand|stack)|draw) from|p[1-9] hand lacks")
_BOUND = "at most"


def misfit(key: str) -> BadPosition:
    return BadPosition(
        f"`{key}` does not fit the cards. To change a printed position, "
        "delete its `shuffle`, `from` and `lacks` lines."
    )


def clue_lines(game: State) -> list[str]:
    cards = game.cards()
    batches = hiding(game.batches, cards)
    lines = []
    for number, batch in enumerate(batches, 1):
        faces = spread(without_open(batch.counts, batch.among(cards)))
        bound = "" if batch.exact else f"{_BOUND} "
        lines.append(f"shuffle {number}: {bound}{_runs(str(BY_FACE[face]) for face in faces)}")
    shuffle_of = {card: str(n) for n, batch in enumerate(batches, 1) for card in batch.among(cards)}
    for key, pile in _hiding_places(game).items():
        if len(batches) > 1 and (hidden := _hidden(pile)):
            lines.append(f"{key} from: {_runs(shuffle_of[card] for card in hidden)}")
    for seat, hand in enumerate(game.hands):
        if any(lacking := [MEMBERS[game.lacks(seat, serial(card))] for card in _hidden(hand)]):
            words = ("+".join(map(str, values)) or "-" for values in lacking)
            lines.append(f"p{seat + 1} hand lacks: {' '.join(words)}")
    return lines


def follow_clues(game: State, clues: Mapping[str, str]) -> None:
    """Number the hidden cards afresh, so that the game knows of them what the lines say."""
    unread = dict(clues)
    shuffles: list[str] = []
    while (text := unread.pop(f"shuffle {len(shuffles) + 1}", None)) is not None:
        shuffles.append(text)
    numbers = {str(index + 1): index for index in range(len(shuffles))}
    shuffle_of: dict[int, int] = {}
    lacking: dict[int, int] = {}
    for key, pile in _hiding_places(game).items():
        hidden = _hidden(pile)
        words = _words(unread.pop(f"{key} from", f"1x{len(hidden)}"))
        if len(words) != len(hidden) or not numbers.keys() >= set(words):
            raise misfit(f"{key} from")
        shuffle_of |= {card: numbers[word] for card, word in zip(hidden, words, strict=True)}
        if (text := unread.pop(f"{key} lacks", None)) is not None:
            lacking |= _lacking(f"{key} lacks", text, hidden)
    if unread:
        raise misfit(next(iter(unread)))

    # Cards are drawn in the order of their serials, and the longest held lack the most.
    undrawn, serials = set(game.draw), count(1)

    def numbered(cards: Iterable[int]) -> dict[int, int]:
        return {card: next(serials) << SERIAL_SHIFT | card & (SEEN | FACE) for card in cards}

    fresh, batches = numbered(card for card in game.cards() if card & SEEN), []
    for index, text in enumerate(shuffles):
        members = [card for card, own in shuffle_of.items() if own == index]
        members.sort(key=lambda card: (card in undrawn, -lacking.get(card, 0).bit_count()))
        fresh |= numbered(members)
        batches.append(_batch(f"shuffle {index + 1}", text, [fresh[card] for card in members]))
    for seat, hand in enumerate(game.hands):
        for card in sorted(_hidden(hand), key=fresh.__getitem__):
            for value in MEMBERS[lacking.get(card, 0)]:
                game.ruled_out[BIT[value] << SEAT_BITS | seat] = serial(fresh[card]) + 1

    def moved(pile: Pile) -> Pile:
        return tuple(fresh[card] for card in pile)

    game.replace_hidden(moved)
    game.stores = [[moved(pile) for pile in piles] for piles in game.stores]
    game.builds, game.discard = [moved(pile) for pile in game.builds], moved(game.discard)
    game.batches = tuple(batches)


def _batch(key: str, text: str, members: list[int]) -> Batch:
    is_exact, words = not text.startswith(_BOUND), _words(text.removeprefix(_BOUND))
    for word in words:
        if word not in BY_NAME:
            raise BadPosition(f"`{key}`: `{clean(word, 40)}` is no card.")
    faces, named = [int(BY_NAME[word]) for word in words], [card & FACE for card in members]
    counts = tuple(faces.count(face) for face in range(FACE_COUNT))
    if (
        not 0 < len(members) <= len(faces)
        or (is_exact and len(members) < len(faces))
        or any(named.count(face) > counts[face] for face in range(1, FACE_COUNT))
    ):
        raise misfit(key)
    return Batch(range(serial(members[0]), serial(members[-1]) + 1), counts, is_exact)


def _lacking(key: str, text: str, hidden: list[int]) -> dict[int, int]:
    words = [[] if word == "-" else word.split("+") for word in text.split()]
    if len(words) != len(hidden) or any(name not in BY_NAME for each in words for name in each):
        raise misfit(key)
    values = (bits(BY_NAME[name] for name in names) for names in words)
    lacking = dict(zip(hidden, values, strict=True))
    if any(BIT[card & FACE] & barred for card, barred in lacking.items()):
        raise misfit(key)
    return lacking


def _hiding_places(game: State) -> dict[str, Pile]:
    hands = {f"p{seat} hand": hand for seat, hand in enumerate(game.hands, 1)}
    stacks = {f"p{seat} stack": stack for seat, stack in enumerate(game.stacks, 1)}
    return hands | stacks | {"draw": game.draw}


def _hidden(pile: Pile) -> list[int]:
    return [card for card in pile if not card & SEEN]


def _runs(words: Iterable[str]) -> str:
    sizes = ((word, len(list(run))) for word, run in groupby(words))
    return " ".join(word if size == 1 else f"{word}x{size}" for word, size in sizes)


def _words(runs: str) -> list[str]:
    """The reverse of `_runs`."""
    words: list[str] = []
    for run in runs.split():
        found = re.fullmatch(r"(.+)x([0-9]{1,3})", run)
        words += [found[1]] * int(found[2]) if found else [run]
        if len(words) > 4 * MAX_CARDS:
            raise BadPosition(f"`{clean(runs, 40)}` names more cards than a game can have.")
    return words
