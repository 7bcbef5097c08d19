"""The picture at the top of the lobby."""

from p2pspite.console.drawing.canvas import Area, Canvas
from p2pspite.console.drawing.card_faces import WIDTH, Look, draw_card
from p2pspite.rules import Card, load_rules

_CARDS = (Card.ONE, Card.TWO, Card.STOP, Card.THIRTEEN)


def draw_banner(canvas: Canvas) -> int:
    for index, card in enumerate(_CARDS):
        draw_card(canvas, Area(2 + index * WIDTH, 2, WIDTH, 3), card, load_rules(), Look())
    x = 5 + len(_CARDS) * WIDTH
    canvas.put(x, 2, "Spite & Malice", "strong")
    canvas.put(x, 3, "Be the first to empty your stack.")
    canvas.put(x, 4, "No server, and a deal that nobody can rig.", "faint")
    return 5
