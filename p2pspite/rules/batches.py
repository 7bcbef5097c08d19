"""What everyone knows about each shuffle: which faces went into it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from p2pspite.rules.cards import FACE, FACE_COUNT, SEEN, SERIAL_SHIFT, is_open

# Shuffles of open cards alone, oldest first: the cards, and their new serials.
Backlog = tuple[tuple[Sequence[int], range], ...]


class Batch(NamedTuple):
    """The cards that came out of one shuffle and have not been shuffled since."""

    serials: range
    counts: tuple[int, ...]  # by face
    exact: bool  # False once hidden cards were mixed in or out: `counts` is then an upper bound

    def among(self, cards: Iterable[int]) -> list[int]:
        low, high = self.serials.start << SERIAL_SHIFT, self.serials.stop << SERIAL_SHIFT
        return [card for card in cards if low <= card < high]


def without_open(counts: Sequence[int], cards: Iterable[int]) -> list[int]:
    """The counts, less each of the cards that everyone has seen."""
    left = list(counts)
    for card in cards:
        if card & SEEN and card & FACE:
            left[card & FACE] -= 1
    return left


def hiding(batches: Iterable[Batch], cards: Iterable[int]) -> tuple[Batch, ...]:
    """The batches of which one of the cards is not open."""
    hidden = [card for card in cards if not (card & SEEN and card & FACE)]
    return tuple([batch for batch in batches if batch.among(hidden)])


def after_backlog(
    batches: Sequence[Batch], backlog: Backlog, cards: Iterable[int]
) -> tuple[Batch, ...]:
    """The batches that still hide one of `cards`, once the backlog's shuffles are counted in."""
    added = [Batch(serials, _count_open(returned), exact=True) for returned, serials in backlog]
    shuffled = [card for returned, _ in backlog for card in returned]
    return tuple(
        batch._replace(counts=tuple(without_open(batch.counts, batch.among(shuffled))))
        for batch in hiding([*batches, *added], cards)
    )


def after_mixing(
    batches: Sequence[Batch], shuffled: Sequence[int], others: Sequence[int], serials: range
) -> tuple[Batch, ...]:
    """The batches once `shuffled`, some of them hidden, have become the new `serials`."""
    counts = _count_open(shuffled)
    kept = []
    for batch in batches:
        leaving, staying = batch.among(shuffled), batch.among(others)
        left = without_open(batch.counts, leaving)
        mixed = not all(map(is_open, leaving))
        if mixed:
            counts = tuple(map(sum, zip(counts, without_open(left, staying), strict=True)))
        if not all(map(is_open, staying)):
            kept.append(Batch(batch.serials, tuple(left), batch.exact and not mixed))
    return (*kept, Batch(serials, counts, exact=False))


def _count_open(cards: Iterable[int]) -> tuple[int, ...]:
    return tuple([-count for count in without_open([0] * FACE_COUNT, cards)])
