"""Who has a stack of their own size, and who have chosen each other as partners."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.text import MAX_NAME, clean
from p2pspite.rules import BadRules, Rules
from p2pspite.rules.ruleset import MAX_CARDS

MOST_STACKS, MOST_PAIRS = 6, 3  # so that the opening stays within its size

_Size = Annotated[int, Meta(ge=1, le=MAX_CARDS)]
Stacks = Annotated[tuple[tuple[str, _Size], ...], Meta(max_length=MOST_STACKS)]
Pairs = Annotated[tuple[tuple[str, str], ...], Meta(max_length=MOST_PAIRS)]

_cleaned = partial(clean, limit=MAX_NAME)


class Lineup(NamedTuple):
    """It goes by names, so it holds in any seat and from game to game.

    They are compared exactly, since Pythons differ in how they fold letter case. A bot's may have
    been cut at a space, which is left out here.
    """

    stacks: Stacks = ()
    pairs: Pairs = ()

    @staticmethod
    def of(stacks: Iterable[tuple[str, int]], pairs: Iterable[tuple[str, str]] = ()) -> "Lineup":
        """From anyone's words."""
        return Lineup(tuple(stacks), tuple(pairs)).renamed(_cleaned)

    @property
    def names(self) -> list[str]:
        return [*dict(self.stacks), *(name for pair in self.pairs for name in pair)]

    def size_of(self, name: str) -> int | None:
        return dict(self.stacks).get(name.rstrip())

    def sizes(self, rules: Rules, names: Sequence[str]) -> tuple[int, ...] | None:
        """For those players, or None if all have the rules' own."""
        sizes = tuple(self.size_of(name) or rules.stack_for(len(names)) for name in names)
        return None if sizes == rules.stacks_for(len(names)) else sizes

    def partner_of(self, name: str, among: Sequence[str]) -> str | None:
        both_ways = (each for pair in self.pairs for each in (pair, pair[::-1]))
        chosen = [other for one, other in both_ways if one == name.rstrip()]
        return next((each for each in among if each.rstrip() in chosen), None)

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
        name = name.rstrip()
        others = [each for each in self.stacks if each[0] != name]
        own = [(name, size)] if size and name else []
        return self._replace(stacks=(*others, *own)[-MOST_STACKS:])

    def with_pair(self, name: str, partner: str, among: Sequence[str] = ()) -> "Lineup":
        """With no `partner`, the shuffle gives them one. Past the limit, those `among` stay."""
        name, partner = name.rstrip(), partner.rstrip()
        others = [pair for pair in self.pairs if name not in pair and partner not in pair]
        others.sort(key=lambda pair: set(pair) <= set(among))
        own = [(name, partner)] if name and partner and name != partner else []
        return self._replace(pairs=(*others, *own)[-MOST_PAIRS:])

    def renamed(self, named: Callable[[str], str]) -> "Lineup":
        """An empty name drops its entry. Where two entries name one player, the later stands."""
        lineup = Lineup()
        for name, size in self.stacks:
            lineup = lineup.with_stack(named(name), size)
        for one, other in self.pairs:
            if named(one) and named(other):
                lineup = lineup.with_pair(named(one), named(other))
        return lineup

    def fitted_to(self, seats: Mapping[str, str | None]) -> "Lineup":
        """With each name as its seat spells it. `seats` has the label of any bot, by name.

        A size for a label is one for each seat of that bot.
        """
        spelling = {_cleaned(name).casefold(): name for name in seats}
        sizes = {_cleaned(name).casefold(): size for name, size in self.stacks}
        people = {name.casefold() for name, bot in seats.items() if not bot}
        labels = {
            n: _cleaned(b).casefold() for n, b in seats.items() if b and b.casefold() not in people
        }
        first_seats = {label: name for name, label in reversed(labels.items())}

        def spelt(name: str) -> str:
            folded = _cleaned(name).casefold()
            return name if name in seats else spelling.get(folded, first_seats.get(folded, name))

        shared = tuple((name, sizes[label]) for name, label in labels.items() if label in sizes)
        return self._replace(stacks=shared + self.stacks).renamed(spelt)

    def in_words(self, rules: Rules) -> list[str]:
        stacks = ", ".join(f"{size} for {name}" for name, size in self.stacks)
        pairs = ", ".join(f"{one} with {other}" for one, other in self.pairs if rules.partners)
        return [
            f"{what}: {text}." for what, text in (("Stacks", stacks), ("Partners", pairs)) if text
        ]


NO_LINEUP = Lineup()
