"""Reading move notation. Letter case and spacing do not matter."""

import re

from p2pspite.common.text import clean, listed
from p2pspite.rules import moves
from p2pspite.rules.cards import BY_NAME, Card
from p2pspite.rules.errors import MalformedMove
from p2pspite.rules.moves import FROM_STORE, FROM_UP, Move, source_at, up_of
from p2pspite.rules.ruleset import MAX_BUILD_PILES, MAX_SEATS, MAX_STORE_PILES
from p2pspite.rules.spites import SPITES, Aim

MAX_LENGTH = 80

_SEATS = {f"p{seat + 1}": seat for seat in range(MAX_SEATS)}
_STORES = {f"s{pile + 1}": pile for pile in range(MAX_STORE_PILES)}
_BUILDS = {f"b{pile + 1}": pile for pile in range(MAX_BUILD_PILES)}
_SOURCES = {**BY_NAME, "up": FROM_UP} | {name: FROM_STORE + pile for name, pile in _STORES.items()}
_SOURCES |= {
    str(source_at(origin)): origin
    for first in map(up_of, range(MAX_SEATS))
    for origin in range(first, first + 1 + MAX_STORE_PILES)
}
_WORD = re.compile(r"p\d (?:up|s\d)(?!\S)|\S+")  # a partner's place counts as one
# By the first letter of each word after the card.
_AIMS = {"": Aim.NOTHING, "p": Aim.SEAT, "ps": Aim.STORE, "b": Aim.BUILD}
_SPITE_EXAMPLES = [
    f"`spite {Card(face)} {spite.aim.value}".strip() + "`" for face, spite in SPITES.items()
]
_EXAMPLES = {
    "play": "`play 5 b2`, `play up b1` or `play s3 b1`",
    "wild": "`wild stop 9 b1`: the Wild, its cover, the pile",
    "store": "`store 9 s2`",
    "show": "`show`",
    "malice": "`malice p2`",
    "spite": listed(_SPITE_EXAMPLES, "or"),
    "pass": "`pass`",
}


def parse(text: str) -> Move:
    words = text.lower().split() if len(text) <= MAX_LENGTH else []
    if words[:1] != ["spite"]:
        words = _WORD.findall(" ".join(words))
    try:
        return _parse(words)
    except KeyError:
        if words and words[0] in _EXAMPLES:
            fix = f"Write it like {_EXAMPLES[words[0]]}"
        else:
            fix = f"A move starts with {listed(list(_EXAMPLES), 'or')}"
        raise MalformedMove(f"`{clean(text, 40)}` is not a move. {fix}.") from None


def _parse(words: list[str]) -> Move:
    match words:
        case ["play", source, pile]:
            return moves.play(_SOURCES[source], _BUILDS[pile])
        case ["wild", source, cover, pile]:
            return moves.wild(_SOURCES[source], _SOURCES[cover], _BUILDS[pile])
        case ["store", card, pile]:
            return moves.store(BY_NAME[card], _STORES[pile])
        case ["malice", seat]:
            return moves.malice(_SEATS[seat])
        case ["spite", card, *aim]:
            return _spite(BY_NAME[card], aim)
        case ["show"]:
            return moves.SHOW
        case ["pass"]:
            return moves.PASS
    raise KeyError


def _spite(face: int, aim: list[str]) -> Move:
    if _AIMS.get("".join(word[0] for word in aim)) is not SPITES[face].aim:
        raise KeyError
    seat = next((_SEATS[word] for word in aim if word[0] == "p"), None)
    pile = next(((_STORES | _BUILDS)[word] for word in aim if word[0] != "p"), None)
    return moves.spite(face, seat, pile)
