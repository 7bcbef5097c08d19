"""A table before the deal: who is here, how to join, and the shuffle."""

from p2pspite.common.text import listed
from p2pspite.console.drawing.canvas import Area, Canvas, wrap
from p2pspite.present.fairness import FAIR_DEAL
from p2pspite.present.lobby import company, empty_seats, on_whose_machine, score, seat_notes
from p2pspite.present.parts import Line
from p2pspite.present.terms import terms_in_words
from p2pspite.session.states import Lobby, State
from p2pspite.session.table import Lesson

_BAR = 30


def room_lines(state: State) -> list[Line]:
    lines = []
    for seated in state.seats:
        notes = f"  ({notes})" if (notes := seat_notes(seated, state.table)) else ""
        lines.append(Line(f"- {on_whose_machine(seated)}{notes}", "strong"))
        if seated.warning:
            lines.append(Line(f"Warning about {seated.name}: {seated.warning}", "warning"))
    if state.seats:
        lines += [*(Line(f"- ({why})", "faint") for why in empty_seats(state)), Line("")]
    if isinstance(state, Lobby) and state.join_command:
        words = "A phone joins by `invite`. A laptop lists this table by itself, or can run:"
        lines += [Line(words, "faint"), Line(state.join_command, "key")]
        if others := listed(list(state.other_addresses), "or"):
            lines.append(Line(f"If that fails, try {others} in its place.", "faint"))
        lines.append(Line(""))
    if state.seats:
        if between := " ".join([score(state), *(line.text for line in company(state))]).strip():
            lines.append(Line(between, "strong"))
        lines += terms_in_words(state.table)
        lines += [Line(f"{FAIR_DEAL} `fair` says how.", "faint")] if state.is_on_lan else []
    return lines


def lesson_in_words(lesson: Lesson, *, plain: bool) -> str:
    if not lesson.typed:
        return lesson.text
    return f"{lesson.text} Type `{lesson.typed}`{'' if plain else f', or: {lesson.keys}'}."


def draw_room(canvas: Canvas, area: Area, state: State) -> int:
    """Give the row after it."""
    rows = [Line(row, s) for text, s, _ in room_lines(state) for row in wrap(text, area.width - 4)]
    if len(rows) >= area.height:
        rows[area.height - 2 :] = [Line("... `rules` says more.", "faint")]
    for y, (text, style, _) in enumerate(rows, area.y + 1):
        canvas.put(2, y, text, style)
    return area.y + min(area.height, len(rows) + 2)


def progress_bar(done: int, steps: int) -> str:
    filled = _BAR * min(done, steps) // max(steps, 1)
    return f"{'█' * filled}{'░' * (_BAR - filled)} step {done} of {steps}"
