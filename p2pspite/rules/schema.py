"""Checking a rule set's keys, whether they come from a file or from a host."""

import reprlib
from collections.abc import Callable, Iterable
from typing import Any

from p2pspite.common.text import MAX_NAME, clean, did_you_mean, listed
from p2pspite.rules.cards import BY_NAME, FACE_COUNT, HIGHEST, WILD, Card
from p2pspite.rules.errors import BadRules
from p2pspite.rules.ruleset import (
    MAX_BUILD_PILES,
    MAX_CARDS,
    MAX_HAND,
    MAX_SEATS,
    MAX_STORE_PILES,
    MIN_SEATS,
    Points,
    Rules,
)

PRESETS = ("boxed", "classic", "twelves")
MAX_STACK = 100
MAX_POINTS = 1000

Check = Callable[[str, Any], Any]


def _shown(value: object) -> str:
    return str(value).lower() if type(value) is bool else clean(reprlib.repr(value), 40)


def _whole(low: int, high: int) -> Check:
    def check(key: str, value: Any) -> int:
        if type(value) is not int or not low <= value <= high:
            fix = " Take the quotes off." if type(value) is str and value.isdigit() else ""
            raise BadRules(
                f"`{key}` must be a whole number from {low} to {high}, not {_shown(value)}.{fix}"
            )
        return value

    return check


def _switch(key: str, value: Any) -> bool:
    if type(value) is not bool:
        raise BadRules(f"`{key}` must be true or false, without quotes, not {_shown(value)}.")
    return value


def _one_of(*choices: str) -> Check:
    def check(key: str, value: Any) -> str:
        if type(value) is not str or value.lower() not in choices:
            quoted = listed([f'"{choice}"' for choice in choices], "or")
            raise BadRules(f"`{key}` must be {quoted}, not {_shown(value)}.")
        return value.lower()

    return check


def _name(key: str, value: Any) -> str:
    if type(value) is not str or not value.strip():
        raise BadRules(f"`{key}` must be a word in quotes, not {_shown(value)}.")
    return clean(value, MAX_NAME) or "house"


def _list(key: str, value: Any) -> list[Any]:
    if type(value) is not list or len(value) > FACE_COUNT:
        raise BadRules(f"`{key}` must be a short list such as [1, 2], not {_shown(value)}.")
    return value


def _values(key: str, value: Any) -> tuple[int, ...]:
    return tuple(sorted({_whole(1, HIGHEST)(key, item) for item in _list(key, value)}))


def _cards(key: str, value: Any) -> tuple[Card, ...]:
    cards: set[Card] = set()
    for item in _list(key, value):
        name = item.lower() if type(item) is str else _shown(item)
        if name == "wilds":
            cards.update(card for card in Card if card.is_wild)
        elif name in BY_NAME:
            cards.add(BY_NAME[name])
        else:
            raise _unknown(f"card in `{key}`", name, [*BY_NAME, "wilds"])
    return tuple(sorted(cards))


def _deck(key: str, value: Any) -> dict[str, int]:
    if type(value) is not dict:
        raise BadRules(f"`{key}` must be a table such as {{ numbers = 4, wild = 2 }}.")
    for name, count in value.items():
        if name in CHECKS:
            raise BadRules(f"`{name}` is inside the `{key}` table. Move it above `[{key}]`.")
        if name != "numbers" and name not in BY_NAME:
            raise _unknown(f"card in `{key}`", name, ["numbers", *BY_NAME])
        _whole(0, MAX_CARDS)(f"{key}.{name}", count)
    return value


def _by_seats(most: int, example: str) -> Check:
    """One size, or a table of sizes, each of which holds from that many players up."""

    def check(key: str, value: Any) -> tuple[int, ...]:
        counts = [str(seats) for seats in range(MIN_SEATS, MAX_SEATS + 1)]
        table = value if type(value) is dict else {counts[0]: value}
        if counts[0] not in table or not set(table) <= set(counts):
            raise BadRules(
                f"`{key}` must be a number, or sizes by number of players from {MIN_SEATS} to "
                f"{MAX_SEATS}, such as {example}. The size for {MIN_SEATS} must be there."
            )
        sizes: list[int] = []
        for count in counts:
            sizes.append(_whole(1, most)(key, table[count]) if count in table else sizes[-1])
        return tuple(sizes)

    return check


def _points(key: str, value: Any) -> Points:
    if type(value) is not dict:
        raise BadRules(f"`{key}` must be a table such as {{ win = 25, per_card = 5 }}.")
    for name, count in value.items():
        if name in CHECKS:
            raise BadRules(f"`{name}` is inside the `{key}` table. Move it above `[{key}]`.")
        if name not in Points._fields:
            raise _unknown(f"key in `{key}`", name, Points._fields)
        _whole(0, MAX_POINTS)(f"{key}.{name}", count)
    if not any(points := Points(**ADDED_KEYS[key] | value)):
        raise BadRules(f"With these `{key}` nobody could score. Raise `win` or `per_card`.")
    return points


RANGES = {
    "max_players": (MIN_SEATS, MAX_SEATS),
    "opening_hand": (0, MAX_HAND),
    "hand_size": (1, MAX_HAND),
    "store_piles": (1, MAX_STORE_PILES),
    "complete_at": (2, HIGHEST),
    "moves_per_turn": (1, 1000),
    "stalemate_rounds": (1, 100),
    "reshuffle_limit": (0, 1000),
    "turn_limit": (1, 10_000),
    "match_to": (0, 1_000_000),
}
CHOICES = {
    "extends": PRESETS,
    "starter": ("highest", "first"),
    "completed_piles": ("discard", "draw"),
    "empty_draw": ("reshuffle", "end"),
    "refill": ("start", "end"),
    "store_order": ("any", "same-or-one-lower"),
    "exhausted_winner": ("nobody", "fewest"),
}
CHECKS: dict[str, Check] = {
    "name": _name,
    "deck": _deck,
    "second_deck": _deck,
    "deck_per_player": _switch,
    "stack_size": _by_seats(MAX_STACK, "{ 2 = 30, 5 = 20 }"),
    "build_piles": _by_seats(MAX_BUILD_PILES, "{ 2 = 3, 4 = 4 }"),
    "forced": _values,
    "red": _cards,
    "wild_needs_cover": _switch,
    "wild_never": _values,
    "malice": _switch,
    "malice_on_self": _switch,
    "partners": _switch,
    "points": _points,
    **{key: _whole(*limits) for key, limits in RANGES.items()},
    **{key: _one_of(*choices) for key, choices in CHOICES.items()},
}
# Keys that version 1 did not have, each with the value that plays as version 1 did. A stored or
# received rule set that lacks one takes that value, whatever the presets say today.
ADDED_KEYS: dict[str, Any] = {
    "reshuffle_limit": 0,
    "points": {"win": 1, "per_card": 0},
    "match_to": 0,
    "refill": "start",
    "store_order": "any",
    "malice_on_self": True,
    "exhausted_winner": "nobody",
    "partners": False,
}


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    return did_you_mean(word, choices) or f"Choose from {', '.join(choices)}."


def _unknown(what: str, name: object, known: Iterable[str]) -> BadRules:
    shown = clean(name, 40) if type(name) is str else _shown(name)
    return BadRules(f"Unknown {what}: `{shown}`. {suggestion(shown, known)}")


def rules_from_dict(data: object) -> Rules:
    """A playable rule set from data that has every key of version 1."""
    if type(data) is not dict:
        raise BadRules("A rule set must be a table of keys and values.")
    data = ADDED_KEYS | data
    for key in data:
        if key not in CHECKS:
            raise _unknown("key", key, CHECKS)
    if missing := [f"`{key}`" for key in CHECKS if key not in data]:
        raise BadRules(f"The rule set lacks {listed(missing)}.")
    values = {key: check(key, data[key]) for key, check in CHECKS.items()}
    for key in ("deck", "second_deck"):
        values[key] = _counts(key, values[key], values["complete_at"])
    values["opening_hand"] = min(values["opening_hand"], values["hand_size"])
    builds = values.pop("build_piles")
    by_seats = builds if len(set(builds)) > 1 else ()
    rules = Rules(**values, build_piles=max(builds), builds_by_seats=by_seats)
    _check_playable(rules)
    return rules


def rules_to_send(rules: Rules) -> dict[str, Any]:
    """Without the added keys that change nothing, so that one rule set has one form."""
    return {
        key: value
        for key, value in rules.to_dict().items()
        if key not in ADDED_KEYS or value != ADDED_KEYS[key]
    }


def _counts(key: str, deck: dict[str, int], complete_at: int) -> tuple[int, ...]:
    counts = [0] * FACE_COUNT
    for card in Card:
        usual = deck.get("numbers", 0) if card <= complete_at else 0
        counts[card] = deck.get(str(card), usual)
        if counts[card] and complete_at < card < WILD:
            raise BadRules(
                f"`{key}` has {card}s, which can never be played. "
                f"Set `{key}.{card}` to 0, or raise `complete_at`."
            )
    return tuple(counts)


def _check_playable(rules: Rules) -> None:
    if not any(rules.deck):
        raise BadRules("`deck` has no cards. Add some, such as `numbers = 4`.")
    if rules.max_players < rules.fewest_seats:
        raise BadRules("`partners` is for 4 or 6 players. Raise `max_players` to 4 or more.")
    if shortage := rules.shortage(rules.fewest_seats):
        raise BadRules(f"{shortage}.")
    for value in range(1, rules.complete_at + 1):
        if value not in rules.faces:
            raise BadRules(
                f"The decks have no {value}s, and a pile needs each value up to `complete_at`. "
                f"Set `deck.{value}` to 1 or more."
            )
