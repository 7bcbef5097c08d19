"""A short list of things to do, each with a key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from p2pspite.rules import Kind, Move, Place, View
from p2pspite.session.decisions import distinct, harm_of_malice, untidiness
from p2pspite.session.words import Narrator

_LAST_KEY = 9


class Choice(NamedTuple):
    key: str  # a digit, or nothing where only Enter and the mouse take it
    label: str
    act: Callable[[], None]
    target: Place | None = None


@dataclass
class ChoiceList:
    """The choices under the table, and which is highlighted."""

    title: str
    choices: list[Choice]
    moves: Sequence[Move] = field(default_factory=tuple)  # with the equal piles that are not listed
    source: Place | None = None
    index: int = 0
    stepped: bool = False  # whether the person has moved the highlight

    @property
    def current(self) -> Choice:
        return self.choices[self.index]

    @property
    def is_plain(self) -> bool:
        """Whether the highlighted choice is the one way to play the card, and needs no digit."""
        return not self.current.key and self.index == 0

    def step(self, by: int) -> None:
        self.stepped = True
        self.index = (self.index + by) % len(self.choices)

    def keyed(self, key: str) -> Choice | None:
        return next((choice for choice in self.choices if key and choice.key == key), None)

    def add(self, label: str, act: Callable[[], None], target: Place | None = None) -> None:
        """One more choice, under the next free digit."""
        number = max((int(choice.key) for choice in self.choices if choice.key), default=0) + 1
        self.choices.append(Choice(str(number) if number <= _LAST_KEY else "", label, act, target))


def offer_moves(
    title: str, moves: Sequence[Move], view: View, narrator: Narrator, make: Callable[[Move], None]
) -> ChoiceList:
    """Store piles and seats keep their own numbers as keys, so that fingers can learn them."""
    offer, shown = ChoiceList(title, [], moves), distinct(view, moves)
    numbered = [move for move in shown if move.kind in (Kind.STORE, Kind.MALICE)]
    if len({move.source for move in numbered}) > 1:
        numbered = []
    for move in numbered:
        key = str(max(move.pile, move.seat) + 1)
        label = f"store {move.target}" if move.source else narrator.option(view, move)
        offer.choices.append(Choice(key, label, partial(make, move), move.target))
    others = [move for move in shown if move not in numbered]
    for move in others:
        offer.add(narrator.option(view, move), partial(make, move), move.target)
    if len(others) == 1 and (others[0].kind is not Kind.WILD or not numbered):
        offer.choices[-1] = offer.choices[-1]._replace(key="")
    # What builds comes first, so that Enter takes it.
    offer.choices = offer.choices[len(numbered) :] + offer.choices[: len(numbered)]
    offer.index = _likeliest(view, others + numbered)
    if numbered and (card := numbered[0].source):
        first = "Enter plays it, or a pile's number" if offer.is_plain else "a store pile's number"
        offer.title = f"Your {card}: {first} stores it and ends your turn."
    return offer


def _likeliest(view: View, moves: list[Move]) -> int:
    """Where the highlight starts: on a play, a tidy store, or malice for the leader."""

    def rank(move: Move) -> tuple[int, int]:
        if move.kind is Kind.MALICE:
            return harm_of_malice(view, move)
        if move.kind is not Kind.STORE:
            return -1, 0
        return 0, untidiness(view.stores[move.pile], move.origin)

    return moves.index(min(moves, key=rank)) if moves else 0
