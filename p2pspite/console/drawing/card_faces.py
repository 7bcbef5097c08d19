"""Drawing one card. Every colour comes with a mark or a frame that says the same."""

from typing import NamedTuple

from p2pspite.console.drawing.canvas import Area, Canvas, Span
from p2pspite.console.drawing.theme import CHANGED_MARK, MALICE_MARK, RED_MARK, WILD_MARK
from p2pspite.rules import Card, Rules

WIDTH = 7
NARROWEST = 5

_SINGLE, _DOUBLE = tuple("╭╮╰╯─│"), tuple("╔╗╚╝═║")


class Look(NamedTuple):
    """How a card stands on the table."""

    name: str = ""  # in its top edge
    key: str = ""  # in its bottom edge
    playable: bool = False
    changed: bool = False
    cursor: bool = False
    face_down: bool = False


def mark(card: Card, rules: Rules) -> Span:
    """The sign and the style of a face."""
    if card.is_wild:
        return WILD_MARK, "wild"
    if card in rules.red:
        return RED_MARK, "red"
    if rules.malice and card == rules.complete_at:
        return MALICE_MARK, "malice"
    return "", "strong"


def face(card: Card | None, rules: Rules) -> Span:
    """A face in running text. A Wild's name is its own mark."""
    if card is None:
        return "?", "faint"
    sign, style = mark(card, rules)
    return f"{card}{'' if card.is_wild else sign}", style


def legend(rules: Rules) -> str:
    marks = {mark(card, rules)[0] for card in rules.faces}
    names = {RED_MARK: "red", WILD_MARK: "Wild", MALICE_MARK: "Malice"}
    parts = [f"{sign} {name}" for sign, name in names.items() if sign in marks]
    return "  ".join([*parts, f"{CHANGED_MARK} changed", "└ covered"])


def draw_card(canvas: Canvas, area: Area, card: Card | None, rules: Rules, look: Look) -> None:
    """With no card, an empty place or a card's back."""
    x, y, width, height = area
    inner = width - 2
    top_left, top_right, left, right, across, side = _DOUBLE if look.playable else _SINGLE
    sign, colour = mark(card, rules) if card else ("", "faint")
    frame = colour if sign or not card else ""
    frame = "playable" if look.playable else "changed" if look.changed else frame
    canvas.put(x, y, top_left + across * inner + top_right, frame)
    for row in range(y + 1, y + height - 1):
        fill = "░" if look.face_down else " "
        canvas.put(x, row, side + fill * inner + side, frame)
        if look.cursor:
            canvas.put(x + 1, row, fill * inner, "cursor")
    bottom = y + height - 1
    canvas.put(x, bottom, left + across * inner + right, frame)
    canvas.put(x + 1, y, look.name, frame, inner)
    canvas.put(x + inner, y, sign, colour)
    canvas.centre(x, bottom, width, look.key, "key")
    if look.changed:
        canvas.put(x + inner, bottom, CHANGED_MARK, "changed")
    if card:
        style = "cursor strong" if look.cursor else colour
        canvas.centre(x + 1, y + height // 2, inner, str(card)[:inner], style)
