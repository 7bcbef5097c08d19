"""Longer texts: how to play, and the table in words."""

from collections.abc import Sequence

from p2pspite.common.text import count
from p2pspite.console.columns import as_lines
from p2pspite.present.fairness import fairness
from p2pspite.present.how_to_play import how_to_play
from p2pspite.present.lobby import who_is_here
from p2pspite.present.terms import rules_explained
from p2pspite.rules import Player, View
from p2pspite.rules.spites import SPITES
from p2pspite.session.states import State
from p2pspite.session.words import faces

EVERY_PILE = "Every pile, from the top down"

KEYS = [
    "Keys     A card's letter, then Enter, plays it. Its letter, then a pile's",
    "         number, stores it. Or: arrows to a card, Enter, and Enter again.",
    "Mouse    Click a card, then where it goes. Click a player to see their piles.",
    "Typing   5, up, s2, store 9 s2, wild stop 9 b1, swap p2. Tab completes.",
    "Also     Esc goes back. Space holds the Spite window. PgUp shows the log.",
    "         A full stop skips the bots' moves. A line that starts with ' is chat.",
    "Marks    ♦ red (cannot be stored)  ★ Wild  ! Malice  • just changed",
]

TYPING = [
    "Type a move, such as: 5, up, s2, store 9 s2, wild stop 9 b1, swap p2.",
    "Where several moves fit, they are listed: type the number of one.",
]


def builds_in_words(view: View) -> str:
    needs = [f"b{n} needs {len(pile) + 1}" for n, pile in enumerate(view.builds, 1) if pile]
    free = ["a 1 starts a new pile"] if not all(view.builds) else []
    return f"Build piles: {', '.join(needs + free)}."


def player_in_words(player: Player, name: str) -> str:
    who = f"p{player.seat + 1} {name}"
    if not player.playing:
        return f"{who} has left."
    stores = [f"s{number} {pile[-1]}" for number, pile in enumerate(player.stores, 1) if pile]
    known = sorted(card for card in player.hand if card)
    hand = f"hand {faces(known)}"
    if len(known) < len(player.hand) or not known:
        hand = f"{count(len(player.hand), 'card')} in hand"
        hand += f" (known: {faces(known)})" if known else ""
    return (
        f"{who}: UP {player.up or 'none'}, stack of {len(player.stack)}, {hand}. "
        f"Stores: {', '.join(stores) or 'empty'}."
    )


def table_in_words(view: View, names: Sequence[str], is_onlooker: bool = False) -> list[str]:
    if is_onlooker:
        return [*(player_in_words(p, names[p.seat]) for p in view.players), builds_in_words(view)]
    me = view.players[view.seat]
    partner = view.team(view.seat)[1:]
    return [
        *(player_in_words(player, names[player.seat]) for player in view.opponents),
        builds_in_words(view),
        *(player_in_words(each, f"{names[each.seat]}, your partner") for each in partner),
        player_in_words(me, "You"),
        *(f"Your {c} can {SPITES[c].does}." for c in sorted(set(view.hand)) if c.is_spite),
    ]


def every_pile(
    players: Sequence[Player], names: Sequence[str], view: View, first: int = 0
) -> list[str]:
    """Every public card, starting with the seat `first`."""
    lines = []
    for player in (*players[first:], *players[:first]):
        if player.playing:
            summary = player_in_words(player, names[player.seat])
            lines.append(summary.rpartition(" Stores: ")[0])
            lines += [
                f"  s{n}: {faces(pile[::-1])}" for n, pile in enumerate(player.stores, 1) if pile
            ]
    lines += [f"b{n}: {faces(pile[::-1])}" for n, pile in enumerate(view.builds, 1) if pile]
    lines.append(f"Draw pile: {count(view.draw_size, 'card')}.")
    return [*lines, f"Discard pile: {faces(sorted(view.discard)) or 'empty'}."]


def piles_in_words(state: State, first: int | None = None) -> list[str]:
    if not (view := state.view):
        return []
    names = [seated.name for seated in state.seats]
    return every_pile(view.players, names, view, view.seat if first is None else first)


def rules_in_words(state: State) -> list[str]:
    rules = state.table.rules
    steps = [f"{step.title}: {step.text}" for step in how_to_play(rules)]
    return [*steps, *(text for line in rules_explained(rules) for text in ("", line.text))]


def fairness_in_words(state: State) -> list[str]:
    return list(as_lines(fairness(state)))


def company_in_words(state: State) -> list[str]:
    return list(as_lines(who_is_here(state)))
