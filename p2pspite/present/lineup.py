"""The controls for partners and for stacks of a player's own size, and the advice to even out."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.present.parts import Action, Form, Item, Use, choice
from p2pspite.present.verbs import act
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.rules import Reason, Rules
from p2pspite.rules.house import PARTNERS
from p2pspite.rules.ruleset import MAX_CARDS
from p2pspite.session.commands import Command, PickPartner, UseLineup
from p2pspite.session.states import Lobby, State

_SIZES = (*range(1, 11), 12, 15, 20, 25, 30, 40)  # in a list, a digit picks its own size
_USUAL, _ANYONE = "usual", "anyone"


def lineup_form(
    rules: Rules, lineup: Lineup, keys: Mapping[str, int], uses: tuple[Use, Use], key: str
) -> Form:
    """`keys` has each player's name, and `uses` makes a command of new rules and of a lineup."""
    (use_rules, use), names = uses, list(keys)

    def partnering(label: str) -> Command:
        return use_rules(PARTNERS.set_in(rules, label))

    now = PARTNERS.chosen_in(rules)
    items: list[Item] = [choice("1", "Partners", [*PARTNERS.choices], now, partnering, "partners")]
    if rules.partners and names[1:]:
        ways = {f"{a} with {b}": lineup.with_pair(a, b, names) for a, b in combinations(names, 2)}
        ways[_ANYONE] = lineup._replace(pairs=())
        items.append(
            act("pair", lambda way: use(ways[way]), argument="NAME", options=[*ways], key="2")
        )
    items += (_stack(lineup, name, str(keys[name] + 2), use) for name in names)
    return Form("Partners and stacks", items, key)


def _stack(lineup: Lineup, name: str, key: str, use: Use) -> Action:
    def resize(text: str) -> Command:
        if text != _USUAL and not (text.isdecimal() and 1 <= int(text) <= MAX_CARDS):
            raise SpiteError(f"Give a number of cards, from 1 up, or `{_USUAL}`.")
        return use(lineup.with_stack(name, None if text == _USUAL else int(text)))

    shown = {"label": f"{name}'s stack", "value": str(lineup.size_of(name) or _USUAL), "key": key}
    options = [*map(str, _SIZES), _USUAL]
    word = f"stack {name.casefold().replace(' ', '_')}"
    return act(word, resize, argument="N", options=options, most=len(_USUAL), **shown)


def picking(state: State) -> Iterator[Action]:
    """A person's own choice, among those who have not made one."""
    lineup, names = state.table.lineup, [seated.name for seated in state.seats]
    if not (isinstance(state, Lobby) and state.table.rules.partners) or state.own_seat is None:
        return
    me = names[state.own_seat]
    free = [name for name in names if name != me and lineup.partner_of(name, names) in (None, me)]
    yield act(
        "partner",
        lambda name: PickPartner("" if name == _ANYONE else name),
        argument="NAME",
        options=[_ANYONE, *free],
        value=lineup.partner_of(me, names) or _ANYONE,
        key="" if state.is_host else "1",
    )


class MatchRecord:
    """How far each player got in the games that this company has finished."""

    def __init__(self) -> None:
        self._games: list[dict[str, tuple[int, int]]] = []  # the cards dealt, and left
        self._company: object = None

    def add(self, state: State) -> None:
        """Call it once, as a game ends."""
        if not ((view := state.view) and view.result) or view.result.reason is Reason.FORFEIT:
            return
        if self._company != _company(state):
            self._games, self._company = [], _company(state)
        dealt, game = _sizes(state), {}
        for seat, seated in enumerate(state.seats):
            game[seated.name] = sum(dealt[p.seat] for p in view.team(seat)), view.cards_to_go(seat)
        self._games.append(game)

    def evening_out(self, state: State) -> Iterator[Action]:
        """For whoever chooses the next game's terms, if the games were one-sided."""
        may_choose = state.is_host or (state.ending and not state.is_on_lan)
        if not (may_choose and self._games and self._company == _company(state)):
            return
        from p2pspite.engine.handicap import Showing, even_sizes

        rules, lineup, names = state.table.rules, state.table.lineup, [s.name for s in state.seats]
        games = [[Showing(*game[name]) for name in names] for game in self._games]
        if sizes := even_sizes(rules, games, _sizes(state)):
            for name, size in zip(names, sizes, strict=True):
                lineup = lineup.with_stack(
                    name, size if size < rules.stack_for(len(names)) else None
                )
            words = listed([f"{size} for {name}" for name, size in zip(names, sizes, strict=True)])
            question = f"Stacks of {words} would make an even game. Play with those?"
            yield act("even", UseLineup(lineup), question=question)


def _company(state: State) -> object:
    return state.table.rules, {seated.name for seated in state.seats}


def _sizes(state: State) -> tuple[int, ...]:
    table, names = state.table, [seated.name for seated in state.seats]
    return table.lineup.sizes(table.rules, names) or table.rules.stacks_for(len(names))
