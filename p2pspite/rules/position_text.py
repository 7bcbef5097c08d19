"""Writing a game as the text that `position` reads."""

import json

from p2pspite.rules.cards import BY_FACE, FACE, SEEN, Pile
from p2pspite.rules.clues import clue_lines
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.state import Phase, State

# The words of the `count` line, and the fields that they set.
COUNTS = {
    "turn": "turn",
    "moves": "moves_this_turn",
    "shows": "shows",
    "reshuffles": "reshuffles",
    "serial": "next_serial",
}

_NAMES = [str(card or "?") for card in BY_FACE]


def whole_text(game: State) -> str:
    """All that bears on the game or on a view of it, so two games are equal if their texts are."""
    lines = [f"rules: {_rules_text(game.rules)}", *_table_lines(game, is_exact=True)]
    if gone := [f"p{seat + 1}" for seat in range(game.seats) if seat not in game.playing]:
        lines.append(f"left: {' '.join(gone)}")
    if game.result:
        winner, reason = game.result
        lines.append(f"result: {'nobody' if winner is None else f'p{winner + 1}'} {reason}")
    counts = (
        f"{word}={number}" for word, name in COUNTS.items() if (number := getattr(game, name))
    )
    lines.append(f"count: {' '.join(counts)}")
    if game.seed is not None:
        lines.append(f"seed: {game.seed}")
    return "\n".join(lines + clue_lines(game))


def diagram(game: State) -> str:
    """Only the cards, and who decides. Hands are sorted."""
    return "\n".join(_table_lines(game, is_exact=False))


def _table_lines(game: State, is_exact: bool) -> list[str]:
    def names(pile: Pile) -> list[str]:
        return [_NAMES[card & FACE] for card in pile]

    def starred(pile: Pile) -> list[str]:
        return [_NAMES[card & FACE] + ("*" if is_exact and card & SEEN else "") for card in pile]

    piles = {}
    for seat, (hand, stack) in enumerate(zip(game.hands, game.stacks, strict=True)):
        owner = f"p{seat + 1}"
        in_order = hand if is_exact else tuple(sorted(hand, key=lambda card: card & FACE))
        piles[f"{owner} hand"] = starred(in_order)
        piles[f"{owner} stack"] = names(stack[:1]) + starred(stack[1:])
        piles |= {f"{owner} s{n}": names(p) for n, p in enumerate(game.stores[seat], 1) if p}
    piles |= {f"b{n}": names(pile) for n, pile in enumerate(game.builds, 1) if pile}
    piles |= {"draw": names(game.draw), "discard": names(game.discard)}
    asked = f" p{game.to_act + 1}" if game.phase is Phase.REACT else ""
    lines = [f"turn: p{game.active + 1}", f"phase: {game.phase}{asked}"]
    return lines + [" ".join([f"{key}:", *cards]) for key, cards in piles.items()]


def _rules_text(rules: Rules) -> str:
    """A preset's name, or JSON with the keys that differ from it."""
    if rules == (preset := load_rules(rules.extends)):
        return rules.name
    usual = preset.to_dict()
    changes = {key: value for key, value in rules.to_dict().items() if value != usual[key]}
    text = json.dumps({"extends": rules.extends} | changes)
    return text.replace("#", "\\u0023").replace(";", "\\u003b")
