"""What everyone knows about each shuffle: which faces went into it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from p2pspite.rules.cards import FACE, FACE_COUNT, is_open, serial


class Batch(NamedTuple):
    """The cards that came out of one shuffle and have not been shuffled since."""

    serials: range
    counts: tuple[int, ...]  # by face
    exact: bool  # False once hidden cards were mixed in or out: `counts` is then an upper bound

    def among(self, cards: Iterable[int]) -> list[int]:
        return [card for card in cards if serial(card) in self.serials]


def without_open(counts: Sequence[int], cards: Iterable[int]) -> list[int]:
    """The counts, less each of the cards that everyone has seen."""
    left = list(counts)
    for card in cards:
        if is_open(card):
            left[card & FACE] -= 1
    return left


def after_shuffle(
    batches: Sequence[Batch], shuffled: Sequence[int], others: Sequence[int], serials: range
) -> tuple[Batch, ...]:
    """The batches that still hide a card, once `shuffled` have become the new `serials`."""
    counts = [-count for count in without_open([0] * FACE_COUNT, shuffled)]
    kept = []
    for batch in batches:
        leaving, staying = batch.among(shuffled), batch.among(others)
        left = without_open(batch.counts, leaving)
        mixed = not all(map(is_open, leaving))
        if mixed:
            counts = [a + b for a, b in zip(counts, without_open(left, staying), strict=True)]
        if not all(map(is_open, staying)):
            kept.append(Batch(batch.serials, tuple(left), batch.exact and not mixed))
    return (*kept, Batch(serials, tuple(counts), all(map(is_open, shuffled))))
