"""A rule set written out as a commented file, for a family to start its house rules from."""

import json
import textwrap
from collections.abc import Callable
from statistics import mode
from typing import Any

from p2pspite.common.text import listed
from p2pspite.rules.cards import Card
from p2pspite.rules.rulefile import FILE_VERSION, preset_data
from p2pspite.rules.ruleset import MAX_BUILD_PILES, MAX_CARDS, MAX_SEATS, MIN_SEATS, Rules
from p2pspite.rules.schema import CHOICES, MAX_STACK, RANGES

_WILDS = [str(card) for card in Card if card.is_wild]
_HEADER = (
    "# House rules for p2pspite. Play them with `p2pspite play --rules THIS_FILE`.\n"
    "# Change what you like. A key that you delete keeps its value from the preset.\n"
    f"version = {FILE_VERSION}\n"
)
_COMMENTS = {
    "name": "What the table calls these rules. Without it, the file's name.",
    "extends": "The preset to start from.",
    "max_players": "The most players at a table.",
    "deck": "The deck that stacks are dealt from. `numbers` is how many of each value up to "
    "`complete_at`; `7 = 2` sets one value; the wild cards are "
    f"{listed(_WILDS)}. At most {MAX_CARDS} cards in the game.",
    "second_deck": "A deck that is shuffled apart and drawn after the first. {} for none.",
    "deck_per_player": "Whether each player brings one copy of the decks.",
    "stack_size": f"Cards in each stack, 1 to {MAX_STACK}. Fewer make a quicker game. "
    "{ 2 = 30, 5 = 20 } means 30 from two players and 20 from five.",
    "opening_hand": "Cards dealt to each hand, never more than `hand_size`.",
    "hand_size": "A turn starts by drawing up to this many.",
    "store_piles": "Store piles for each player.",
    "build_piles": f"The most build piles at one time, 1 to {MAX_BUILD_PILES}. Like `stack_size`, "
    "it can go by the number of players.",
    "complete_at": "The value that completes a build pile.",
    "starter": "Who starts: the highest UP card, or the first seat.",
    "forced": "Values that must be played from the hand or UP as soon as they fit.",
    "red": 'Cards that cannot be stored. "wilds" means every wild card.',
    "wild_needs_cover": "Whether a Wild must be covered in the same move by the next value.",
    "wild_never": "Values that a Wild cannot stand for.",
    "malice": "Whether completing a pile adds a card to a stack of your choice.",
    "completed_piles": "Whether a complete pile is discarded, or shuffled into the draw pile.",
    "empty_draw": "When the draw pile runs out: reshuffle the discards, or end the game.",
    "moves_per_turn": "A turn ends after this many moves.",
    "stalemate_rounds": "The game stops after this many rounds of only showing hands.",
    "reshuffle_limit": "The game stops at this many reshuffles since an UP card was last played. "
    "0 is no limit.",
    "turn_limit": "The game stops after this many turns.",
    "points": "What the winner scores: `win`, and `per_card` for each card left in the other "
    "stacks.",
    "match_to": "A table's rematches end when somebody has this many points. 0 is no end.",
    "refill": "Whether the hand is filled as a turn starts, or just after it ends.",
    "store_order": "Whether a card can be stored on any other, or only on the same value or one "
    "that is one higher. A wild fits anywhere, and anything fits on it.",
    "malice_on_self": "Whether malice may name the player who completed the pile.",
    "exhausted_winner": "Who wins when an empty draw pile ends the game: nobody, or whoever has "
    "the fewest stack cards.",
    "partners": "Whether 4 or 6 play in pairs, who sit opposite and win together.",
}


def to_toml(rules: Rules) -> str:
    """A file that `load_rules` reads back as these rules. It is ASCII, so any shell can save it."""
    preset = preset_data(rules.extends)
    values = rules.to_dict()
    values |= {
        "deck": _deck(rules.deck, rules.complete_at, preset["deck"]),
        "second_deck": _deck(rules.second_deck, rules.complete_at, preset["second_deck"]),
        "stack_size": _by_seats(rules.stack_for),
        "build_piles": _by_seats(rules.builds_for),
        "red": [int(name) if name.isdigit() else name for name in values["red"]],
    }
    entries = [f"{_comment(key)}\n{key} = {_toml(value)}\n" for key, value in values.items()]
    return "\n".join([_HEADER, *entries])


def _comment(key: str) -> str:
    text = _COMMENTS[key]
    if key in RANGES:
        text += " From {} to {}.".format(*RANGES[key])
    if key in CHOICES:
        text += f" One of {listed([*map(_toml, CHOICES[key])], 'or')}."
    return textwrap.fill(text, 80, initial_indent="# ", subsequent_indent="# ")


def _deck(counts: tuple[int, ...], complete_at: int, preset: dict[str, int]) -> dict[str, int]:
    if not any(counts):
        return {}
    table = {"numbers": mode(counts[1 : complete_at + 1])}
    for card in Card:
        if counts[card] != (table["numbers"] if card <= complete_at else 0) or str(card) in preset:
            table[str(card)] = counts[card]
    return table


def _by_seats(size_for: Callable[[int], int]) -> int | dict[str, int]:
    steps = {
        str(seats): size_for(seats)
        for seats in range(MIN_SEATS, MAX_SEATS + 1)
        if seats == MIN_SEATS or size_for(seats) != size_for(seats - 1)
    }
    return steps if len(steps) > 1 else size_for(MIN_SEATS)


def _toml(value: Any) -> str:
    if type(value) is dict and value:
        return f"{{ {', '.join(f'{key} = {count}' for key, count in value.items())} }}"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isascii() else f"\\U{ord(letter):08X}" for letter in text)
