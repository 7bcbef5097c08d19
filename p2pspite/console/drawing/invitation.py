"""The guests' link and its QR code, with the arrivals beside it."""

from p2pspite.console.drawing.canvas import Canvas, wrap
from p2pspite.console.drawing.qr_code import qr_rows
from p2pspite.present.door import Door, advice, arrivals


def draw_invitation(canvas: Canvas, door: Door, guests: tuple[str, ...], status: str) -> None:
    rows = qr_rows(link := door.link)
    canvas.bar("Invite a guest")
    if any(canvas.glyphs.fit(row) != row for row in rows) or len(rows) > canvas.height - 3:
        rows = []
    for y, row in enumerate(rows, 1):
        canvas.put(1, y, row, "qr")
    x = len(rows[0]) + 3 if rows else 1
    notes = [arrivals(door, guests), status, *advice(door)]
    lines = [row for note in notes if note for row in (*wrap(note, canvas.width - x - 1), "")]
    for y, row in enumerate(lines[: canvas.height - 4], 2):
        canvas.put(x, y, row)
    canvas.put(1, canvas.height - 1, link, "key")
