"""A link and its QR code. Each is for one guest, and the next takes its place."""

from p2pspite.console.controller import Controller
from p2pspite.console.drawing.canvas import Canvas, wrap
from p2pspite.console.drawing.qr_code import qr_rows
from p2pspite.console.screens.screen import Screen
from p2pspite.console.status import status


class InvitationScreen(Screen):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def draw(self, canvas: Canvas) -> None:
        controller, link = self._controller, self._controller.lending.link
        rows = qr_rows(link)
        canvas.bar("Invite a guest")
        if any(canvas.glyphs.fit(row) != row for row in rows) or len(rows) > canvas.height - 3:
            rows = []
        for y, row in enumerate(rows, 1):
            canvas.put(1, y, row, "qr")
        x = len(rows[0]) + 3 if rows else 1
        guests = ", ".join(controller.state.guests)
        lookers = controller.lending.onlookers
        who = f"Your guests: {guests or 'none yet'}." + f" With no seat: {lookers}." * bool(lookers)
        notes = [*controller.lending.advice, who, status(controller).text]
        lines = [row for note in notes if note for row in (*wrap(note, canvas.width - x - 1), "")]
        for y, row in enumerate(lines[: canvas.height - 4], 2):
            canvas.put(x, y, row)
        canvas.put(1, canvas.height - 1, link, "key")

    def press(self, key: str) -> bool:
        self.close()
        return True

    def enter(self, text: str) -> None:
        self.close()

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        self._controller.is_inviting = False

    def keys(self) -> str:
        return "any key goes back to the table · the link stays good for ten minutes"
