"""Who has a stack of their own size, and who have chosen each other as partners."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.text import MAX_NAME, clean
from p2pspite.rules import BadRules, Rules
from p2pspite.rules.ruleset import MAX_CARDS

MOST_NAMED = 12

_Size = Annotated[int, Meta(ge=1, le=MAX_CARDS)]
Stacks = Annotated[tuple[tuple[str, _Size], ...], Meta(max_length=MOST_NAMED)]
Pairs = Annotated[tuple[tuple[str, str], ...], Meta(max_length=MOST_NAMED)]


class Lineup(NamedTuple):
    """It goes by names, in any letter case, so it holds in any seat and from game to game."""

    stacks: Stacks = ()
    pairs: Pairs = ()

    @staticmethod
    def of(stacks: Iterable[tuple[str, int]], pairs: Iterable[tuple[str, str]] = ()) -> "Lineup":
        """From anyone's words. Where two entries name one player, the later stands."""
        lineup = Lineup()
        for name, size in stacks:
            lineup = lineup.with_stack(clean(name, MAX_NAME), size)
        for one, other in pairs:
            lineup = lineup.with_pair(clean(one, MAX_NAME), clean(other, MAX_NAME))
        return lineup

    def size_of(self, name: str) -> int | None:
        return next((size for each, size in self.stacks if _is_same(each, name)), None)

    def sizes(self, rules: Rules, names: Sequence[str]) -> tuple[int, ...] | None:
        """For those players, or None if all have the rules' own."""
        sizes = tuple(self.size_of(name) or rules.stack_for(len(names)) for name in names)
        return None if sizes == rules.stacks_for(len(names)) else sizes

    def partner_of(self, name: str, among: Sequence[str]) -> str | None:
        chosen = (b for pair in self.pairs for a, b in (pair, pair[::-1]) if _is_same(a, name))
        return next((each for b in chosen for each in among if _is_same(each, b)), None)

    def teams(self, names: Sequence[str]) -> list[tuple[int, int]]:
        """As places in `names`, in order. Those who have not chosen pair off as they come."""
        partners = [self.partner_of(name, names) for name in names]
        chosen = [(n, names.index(each)) for n, each in enumerate(partners) if each is not None]
        free = [n for n, each in enumerate(partners) if each is None]
        others = zip(free[::2], free[1::2], strict=True)
        return sorted([*(team for team in chosen if team[0] < team[1]), *others])

    def misfit(self, rules: Rules, names: Sequence[str]) -> str:
        """Why no game can be dealt to those players, and what would work."""
        try:
            rules.check_seats(len(names), self.sizes(rules, names) if names[1:] else None)
        except BadRules as error:
            return str(error)
        return ""

    def check(self, rules: Rules, names: Sequence[str], seats: int | None) -> None:
        """For a table at which more may yet sit, until it has `seats` or the fewest that do."""
        seats = seats or next((n for n in rules.table_sizes if n >= len(names)), len(names))
        if why := self.misfit(rules, [*names, *[""] * seats][:seats]):
            raise BadRules(why)

    def with_stack(self, name: str, size: int | None) -> "Lineup":
        others = [each for each in self.stacks if not _is_same(each[0], name)]
        own = [(name, size)] if size and name else []
        return self._replace(stacks=(*others, *own)[-MOST_NAMED:])

    def with_pair(self, name: str, partner: str) -> "Lineup":
        """With no `partner`, the shuffle gives them one."""
        others = [
            p for p in self.pairs if not any(_is_same(a, b) for a in p for b in (name, partner))
        ]
        own = [(name, partner)] if name and partner and not _is_same(name, partner) else []
        return self._replace(pairs=(*others, *own)[-MOST_NAMED:])

    def renamed(self, old: str, new: str) -> "Lineup":
        def named(name: str) -> str:
            return new if _is_same(name, old) else name

        stacks = sorted(self.stacks, key=lambda each: _is_same(each[0], old))
        return Lineup.of(
            ((named(n), s) for n, s in stacks), ((named(a), named(b)) for a, b in self.pairs)
        )

    def spread_over(self, bots: Mapping[str, str]) -> "Lineup":
        """A size for a bot's label is one for each of its seats. `bots` has them by seat name."""
        sizes = ((name, self.size_of(name) or self.size_of(label)) for name, label in bots.items())
        stacks = [
            each for each in self.stacks if not any(_is_same(each[0], b) for b in bots.values())
        ]
        return Lineup.of([*stacks, *((name, size) for name, size in sizes if size)], self.pairs)

    def in_words(self, rules: Rules) -> list[str]:
        stacks = ", ".join(f"{size} for {name}" for name, size in self.stacks)
        pairs = ", ".join(f"{one} with {other}" for one, other in self.pairs if rules.partners)
        return [
            f"{what}: {text}." for what, text in (("Stacks", stacks), ("Partners", pairs)) if text
        ]


NO_LINEUP = Lineup()


def _is_same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()
