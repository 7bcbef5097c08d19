"""The rules in play, in a few short steps with the goal first. Each has cards as its picture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from p2pspite.common.text import listed
from p2pspite.rules import Card, Rules
from p2pspite.rules.spites import SPITES


class Step(NamedTuple):
    """One thing to know. A card that is None lies face down."""

    title: str
    text: str
    cards: Sequence[Card | None]


def wilds_in_words(rules: Rules) -> str:
    never = f" but {listed([*map(str, rules.wild_never)], 'or')}" if rules.wild_never else ""
    cover = " You must then play the next number on it." if rules.wild_needs_cover else ""
    return f"A purple card is a Wild: it can be any number{never}.{cover}"


def how_to_play(rules: Rules) -> Iterator[Step]:
    plain = next((card for card in rules.faces[3:] if card not in rules.red), rules.faces[-1])
    words = "Be the first to empty your stack. Only its top card is face up."
    yield Step("The goal", words, [None, None, plain])
    if rules.partners:
        words = (
            "You and the player opposite win together, when both your stacks are empty. Play "
            "their stack card and their store piles as if they were yours."
        )
        yield Step("Partners", words, [plain, plain])
    words = (
        f"The piles in the middle count up from 1 to {rules.complete_at}. Play on them from your "
        "stack, your hand or your store piles, as often as you can."
    )
    if rules.forced:
        words += f" A {listed([*map(str, rules.forced)], 'or')} that fits plays itself."
    yield Step("Build", words, rules.faces[:3])
    words = "End your turn by putting a hand card on one of your store piles, for later."
    if any(not card.is_wild for card in rules.red):
        words += " A red card cannot be stored."
    yield Step("Store", words, [plain])
    if (wild := rules.faces[-1]).is_wild:
        yield Step("Wilds", wilds_in_words(rules), [wild])
    for card in rules.faces:
        if card.is_spite:
            words = f"A Wild, and an attack or Spite: even out of turn, it can {SPITES[card].does}."
            yield Step(str(card).title(), words, [card])
    if rules.malice:
        words = "Finish a pile, and you put one more card under anyone's stack."
        yield Step("Malice", words, [Card(rules.complete_at)])
