"""Seating a round by standing, with as few repeat meetings as can be found, and FIDE's byes."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice

_BYE = -1  # sits opposite whoever has the bye
_STEPS = 30_000  # for each search
_RESTARTS = 12
_NEVER = 10**6

Tables = list[tuple[int, ...]]
_Met = Counter[frozenset[int]]


def pair(
    points: Mapping[int, int],
    size: int,
    earlier: Iterable[Sequence[int]],
    may_sit_out: Sequence[int],
    rounds_left: int,
) -> tuple[Tables, int | None]:
    """The tables and the bye. `points` is best first, and `rounds_left` counts this one.

    There is a bye only for an odd number at tables of two. Larger tables shrink instead. Of those
    who may have it, it goes to the lowest score that spares everyone a repeat meeting.
    """
    order, met = list(points), _meetings(earlier)
    barred = [_Met()]  # from the bye, in each try
    if size == 2 and len(order) % 2:
        met += _kept_from_the_bye(set(order) - set(may_sit_out))
        scores = sorted({points[number] for number in may_sit_out})
        barred = [_kept_from_the_bye(n for n in order if points[n] != score) for score in scores]
        order.append(_BYE)
    count = -(-len(order) // size)
    sizes = [len(order) // count + (table < len(order) % count) for table in range(count)]
    # The nearest to the standings that leaves the most later rounds a way to avoid repeats too.
    tries = (
        _FreshSearch(order).first(sizes, met, ahead, each)
        for ahead in dict.fromkeys((rounds_left, min(rounds_left, 2), 1))
        for each in barred
    )
    tables = next(filter(None, tries), None) or _fewest_repeats(order, sizes, met + barred[0])
    tables = [tuple(sorted(table, key=order.index)) for table in tables]
    tables.sort(key=lambda table: order.index(table[0]))
    bye = next((table[0] for table in tables if _BYE in table), None)
    return [table for table in tables if _BYE not in table], bye


def _kept_from_the_bye(numbers: Iterable[int]) -> _Met:
    return Counter({frozenset((number, _BYE)): _NEVER for number in numbers})


def _meetings(tables: Iterable[Sequence[int]]) -> _Met:
    return Counter(frozenset(two) for table in tables for two in combinations(table, 2))


class _FreshSearch:
    def __init__(self, order: list[int]) -> None:
        self._order = order
        self._steps_left = _STEPS

    def first(self, sizes: list[int], met: _Met, rounds: int, barred: _Met) -> Tables | None:
        """`barred` holds for this round alone."""
        for tables in self._seatings(self._order, sizes, met + barred):
            if rounds <= 1 or self.first(sizes, met + _meetings(tables), rounds - 1, _Met()):
                return tables
        return None

    def _seatings(self, left: list[int], sizes: list[int], met: _Met) -> Iterator[Tables]:
        if not left:
            yield []
        elif left[-1] == _BYE:  # first, or the search could spend all its steps on the rest
            for number in reversed(left[:-1]):
                if frozenset((number, _BYE)) not in met:
                    others = [other for other in left[:-1] if other != number]
                    yield from (
                        [(number, _BYE), *x] for x in self._seatings(others, sizes[1:], met)
                    )
            return
        for size in dict.fromkeys(sizes):
            rest = list(sizes)
            rest.remove(size)
            for table in self._tables((left[0],), left[1:], size, met):
                others = [number for number in left if number not in table]
                yield from ([table, *more] for more in self._seatings(others, rest, met))

    def _tables(
        self, seated: tuple[int, ...], free: list[int], size: int, met: _Met
    ) -> Iterator[tuple[int, ...]]:
        if len(seated) == size:
            yield seated
            return
        strangers = [number for number in free if frozenset((number, seated[-1])) not in met]
        for index, number in enumerate(strangers):
            if self._steps_left <= 0:
                return
            self._steps_left -= 1
            yield from self._tables((*seated, number), strangers[index + 1 :], size, met)


def _fewest_repeats(order: list[int], sizes: list[int], met: _Met) -> Tables:
    """Swaps players while that helps, from the standings and from some shuffles of them."""
    rank, rng = {number: place for place, number in enumerate(order)}, random.Random(0)
    costs = {
        (a, b): _NEVER * met[frozenset((a, b))] ** 2 + (rank[a] - rank[b]) ** 2
        for a in order
        for b in order
    }

    def cost(table: Sequence[int]) -> int:
        return sum(costs[two] for two in combinations(table, 2))

    def improved(start: Iterable[int]) -> Tables:
        players = iter(start)
        tables, has_swapped = [list(islice(players, size)) for size in sizes], True
        while has_swapped:
            has_swapped = False
            for one, other in combinations(tables, 2):
                for i, j in ((i, j) for i in range(len(one)) for j in range(len(other))):
                    before = cost(one) + cost(other)
                    one[i], other[j] = other[j], one[i]
                    if cost(one) + cost(other) < before:
                        has_swapped = True
                    else:
                        one[i], other[j] = other[j], one[i]
        return [tuple(table) for table in tables]

    starts = [order, *(rng.sample(order, len(order)) for _ in range(_RESTARTS))]
    return min(map(improved, starts), key=lambda tables: sum(map(cost, tables)))
