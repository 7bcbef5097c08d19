"""A table before the deal: who is here, how to join, and the shuffle."""

from p2pspite.console import pages
from p2pspite.console.canvas import Area, Canvas, wrap
from p2pspite.console.log import Line
from p2pspite.session.base import Chair, Presence, Stage, TableState
from p2pspite.text import count

_BAR = 30


def chair_in_words(number: int, chair: Chair) -> str:
    notes = ["you"] * chair.you + ["bot"] * chair.bot
    notes += ["voted off"] * (chair.presence is Presence.VOTED_OFF)
    notes += [f"key {chair.fingerprint}"] if chair.fingerprint and not chair.bot else []
    notes += [count(chair.wins, "win")] if chair.wins else []
    return f"{number}. {chair.name}" + (f"  ({', '.join(notes)})" if notes else "")


def room_lines(state: TableState) -> list[Line]:
    lines = []
    if state.join_command and state.stage is Stage.LOBBY:
        lines += [Line("To join, run this on another machine:"), Line(state.join_command, "key")]
        lines += [Line("")]
    for number, chair in enumerate(state.chairs, 1):
        lines.append(Line(chair_in_words(number, chair), "strong"))
        if chair.warning:
            lines.append(Line(f"Warning about {chair.name}: {chair.warning}", "warning"))
    if state.chairs:
        free = range(len(state.chairs) + 1, (state.capacity or 0) + 1)
        lines += [Line(f"{number}. (free)", "faint") for number in free]
        lines += [Line(""), Line(pages.table_settings(state))]
        lines += [Line(state.caveat, "warning")] if state.caveat else []
        lines += [Line(text, "warning") for text in pages.house_rules(state.rules)]
    return lines


def draw_room(canvas: Canvas, area: Area, state: TableState) -> int:
    """Give the row after it."""
    rows = [Line(row, s) for text, s in room_lines(state) for row in wrap(text, area.width - 4)]
    if len(rows) >= area.height:
        rows[area.height - 2 :] = [Line("... `rules` says more.", "faint")]
    for y, (text, style) in enumerate(rows, area.y + 1):
        canvas.put(2, y, text, style)
    return area.y + min(area.height, len(rows) + 2)


def progress_bar(done: int, steps: int) -> str:
    filled = _BAR * min(done, steps) // max(steps, 1)
    return f"{'█' * filled}{'░' * (_BAR - filled)} step {done} of {steps}"
