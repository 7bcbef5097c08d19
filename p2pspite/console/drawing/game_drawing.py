"""Putting a session on the canvas: the table or its lobby, the log, and what to do next."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.console.controller import Controller
from p2pspite.console.drawing import card_faces
from p2pspite.console.drawing.canvas import Area, Canvas, Span, cells, wrap
from p2pspite.console.drawing.invitation import draw_invitation
from p2pspite.console.drawing.room import draw_room, lesson_in_words, progress_bar
from p2pspite.console.drawing.standings import draw_standings
from p2pspite.console.drawing.tabletop import Scene, draw_table, team_mark
from p2pspite.console.drawing.theme import TURN_MARK, WILD_MARK
from p2pspite.console.drawing.widgets import (
    Pager,
    draw_log,
    draw_offer,
    key_label,
    lay_out,
    split_for_log,
)
from p2pspite.console.input.choices import Choice, ChoiceList
from p2pspite.console.input.hand import Slots
from p2pspite.present import status
from p2pspite.present.game_log import GameLog
from p2pspite.present.holdups import ABSENCES
from p2pspite.present.lobby import company, score
from p2pspite.present.parts import Line
from p2pspite.present.table import TablePresenter
from p2pspite.present.table_commands import Sheet
from p2pspite.rules import Place, View
from p2pspite.rules.spites import SPITES
from p2pspite.session.states import InGame, Playing, Rejoining, Standings, State
from p2pspite.session.table import Presence
from p2pspite.session.words import points_in_words

_FOOT = 2
_CHAT_STAYS_FOR = 90  # seconds
_LOG_ROWS = 5  # with its rule
_STANDINGS_LOG_ROWS = 3
_CLOCK_CELLS = 20
_HURRY = 0.25  # of the clock
_COUNTDOWN_CELLS = 10
_CELLS_A_SECOND = 4


class Desk(NamedTuple):
    """What the screen itself adds to a table: how things lie, and what a click on each does."""

    slots: Slots
    letters: dict[Place, str]
    playable: set[Place]
    cursor: Place | None
    offer: ChoiceList | None
    pager: Pager | None
    about_the_line: str  # that is being typed
    click: Callable[[Place], None]
    take: Callable[[Choice], None]
    answer: Callable[[bool], None]
    close_page: Callable[[], None]


def draw_game(canvas: Canvas, controller: Controller, desk: Desk) -> None:
    table, state, view = controller.table, controller.state, controller.table.view
    if table.sheet is Sheet.INVITATION:
        draw_invitation(canvas, table.at_the_door, state.own.guests, controller.status.text)
        return
    if desk.pager:
        desk.pager.draw(canvas, canvas.height - 2)
        canvas.button(Area(0, 0, canvas.width, canvas.height), desk.close_page)
        canvas.rule(canvas.height - 2, canvas.width)
        canvas.put(1, canvas.height - 1, *controller.status[:2])
        return
    canvas.bar(status.title(state), status.about(state))
    if state.tournament and isinstance(state, Standings):
        area, side = Area(0, 1, canvas.width, canvas.height - _FOOT - _STANDINGS_LOG_ROWS - 1), None
        y = draw_standings(canvas, area, state.tournament)
    elif view:
        area, side = split_for_log(canvas, _FOOT, _LOG_ROWS)
        y = draw_table(canvas, area, _scene(table, desk, view))
    else:
        area, side = split_for_log(canvas, _FOOT, _LOG_ROWS + 1)
        y = draw_room(canvas, area, state)
    canvas.rule(y, area.width, _clock(canvas, table), card_faces.legend(view.rules) if view else "")
    foot = _draw_foot(canvas, y + 1, controller, desk)
    notes = _notes(table, desk, area.width - 2)
    if not (state.lesson or side or state.ending or table.tip or table.recap.past):
        notes = notes[: max(0, foot - y - 3)]
    for row, (text, style, _) in enumerate(notes[: foot - y - 1], y + 1):
        canvas.put(1, row, text, style)
    top = y + 1 + len(notes)
    if table.recap.past:  # the log has gone further
        return
    log = side or Area(1, top, area.width - 2, foot - top)
    _draw_logs(canvas, log._replace(height=max(0, foot - log.y)), table.log)


def _draw_logs(canvas: Canvas, area: Area, log: GameLog) -> None:
    """The last of the chat stays above the moves. In a small log, it gives way after a while."""
    chat = [Line(str(said), "changed") for said in list(log.chat)[-area.height :]]
    wanted = sum(len(wrap(line.text, area.width, "  ")) for line in chat)
    is_stale = area.height <= _LOG_ROWS and clock.now() - log.said_at > _CHAT_STAYS_FOR
    rows = 0 if is_stale else min(wanted, (area.height + 1) // 2)
    draw_log(canvas, area._replace(height=rows), chat)
    draw_log(canvas, area._replace(y=area.y + rows, height=area.height - rows), log.lines)


def _clock(canvas: Canvas, table: TablePresenter) -> list[Span]:
    state = table.state
    if (left := table.clock_left) is None or not state.view:
        return []
    canvas.animated, share = True, left / state.table.settings.clock
    bar = f"{'█' * math.ceil(share * _CLOCK_CELLS):░<{_CLOCK_CELLS}}"
    whose = table.narrator.whose(state.view.active)
    style = "warning" if share < _HURRY else "playable" if whose == "your" else "faint"
    return [(f"{bar} {math.ceil(left)} s: {whose} time", style)]


def _scene(table: TablePresenter, desk: Desk, view: View) -> Scene:
    offer, state = desk.offer, table.state
    seated = state.seats[view.seat]
    name = f"p{view.seat + 1} {seated.name}{team_mark(view, view.seat, None)}"
    title: list[Span] = [(name, "strong")]
    if view.active == view.seat and not view.result and (state.is_onlooker or not state.ending):
        title = [(f"{TURN_MARK}{name}{'' if state.is_onlooker else ': your turn'} ", "turn")]
    if state.is_onlooker and seated.presence is not Presence.HERE:
        title.append((f" ({ABSENCES[seated.presence]})", "warning"))
    if seated.points:
        title.append((f"  {points_in_words(seated.points, view.rules)}", "faint"))
    choices = reversed(offer.choices) if offer else ()
    return Scene(
        view,
        view.players,
        state.seats,
        view.players[view.seat].hand if state.is_onlooker else desk.slots,
        title,
        changed=table.recap.changed,
        playable=set() if table.recap.past else desk.playable,
        keys={} if offer else desk.letters,
        targets={c.target: key_label(offer, c) for c in choices if c.target} if offer else {},
        cursor=desk.cursor,
        aim=offer.current.target if offer else None,
        is_onlooker=state.is_onlooker,
        click=desk.click,
    )


def _notes(table: TablePresenter, desk: Desk, width: int) -> list[Line]:
    """Above the log: a lesson, the result, or a tip, the account and the Spites held."""
    state, view = table.state, table.assistant.view
    if state.lesson:
        words = lesson_in_words(state.lesson, plain=False)
        return [Line(row, "changed") for row in wrap(words, width)]
    if state.ending:
        return _the_end(state, width)
    said = [table.recap.words] if table.recap.has_an_account else []
    if tip := table.tip:
        said.append(Line(f"Tip: {tip.text} Esc puts this away."))
    told = [Line(row, each.style or "changed") for each in said for row in wrap(each.text, width)]
    held = {card for card in view.hand if card.is_spite} if view else ()
    armed = table.assistant.armed
    under_cursor = desk.cursor.card if desk.cursor else None
    return told + [
        Line(
            f"{WILD_MARK} {card}{' (armed)' if card in armed else ''}: "
            f"{SPITES[card].does}. Also a Wild.",
            "wild",
        )
        for card in sorted(held, key=lambda card: (card != under_cursor, card))
    ]


def _the_end(state: State, width: int) -> list[Line]:
    lines, is_mine = [], status.has_won(state)
    if cheer := status.cheer(state):
        cheer = cheer.upper() if is_mine else cheer
        stars = f"{WILD_MARK} " * (5 if is_mine else 1)
        banner = f"{stars} {cheer}  {stars.rstrip()}".center(width)
        lines.append(Line(banner, "turn" if is_mine else "bar"))
    review = "Press ! for the review. " if state.ending and state.ending.record else ""
    others = " ".join(line.text for line in company(state))
    for words in (others, f"{review}{status.game_summary(state)}".strip()):
        lines += [Line(row, "changed") for row in wrap(words, width) if row]
    return lines


def _draw_foot(canvas: Canvas, highest: int, controller: Controller, desk: Desk) -> int:
    """Draw upwards from the typing line, no higher than `highest`, and give the first row."""
    table, reply, offer, width = (
        controller.table,
        controller.front.reply,
        desk.offer,
        canvas.width - 2,
    )
    text, style, _ = reply or controller.status
    if table.question:
        advice = f" {reply.text}" if reply else ""
        text, style, offer = table.question.text + advice, "warning", None
    elif offer and offer.title and not reply:
        text, style = offer.title, "strong"
    room = canvas.height - highest
    rows = wrap(text, width)[: room - 1]
    below = min(len(lay_out(offer, width)), room - len(rows)) if offer else 1
    top = canvas.height - below - len(rows)
    for y, row in enumerate(rows, top):
        canvas.put(1, y, row, style)
    if offer:
        draw_offer(canvas, Area(0, canvas.height - below, width + 1, below), offer, desk.take)
    else:
        _draw_last_row(canvas, canvas.height - 1, table, desk)
    countdown = _countdown(canvas, table.window_left)
    if (x := canvas.width - cells(countdown) - 1) > cells(rows[-1]) + 2:
        canvas.put(x, top + len(rows) - 1, countdown, "wild")
    return top


def _draw_last_row(canvas: Canvas, y: int, table: TablePresenter, desk: Desk) -> None:
    state = table.state
    if table.question:
        x = 1
        for label, yes in (("[y: yes]", True), ("[n: no]", False)):
            canvas.button(Area(x, y, len(label), 1), partial(desk.answer, yes))
            x = canvas.put(x, y, label, "key") + 2
    elif desk.about_the_line:
        canvas.put(1, y, desk.about_the_line, "faint")
    elif isinstance(state, InGame) and _misses_a_link(state):
        canvas.put(1, y, f"If they cannot find you, they type: {state.resume_command}", "faint")
    elif isinstance(state, InGame) and state.progress:
        canvas.put(1, y, progress_bar(*state.progress), "changed")
    elif state.ending:
        canvas.put(1, y, score(state))
    elif isinstance(state, Playing) and state.window_left is not None and table.assistant.view:
        may_hold = state.holds_left and state.view.active != state.view.seat
        hold = f"Space holds the table ({state.holds_left} left)." if may_hold else ""
        has_spite = any(place.card and place.card.is_spite for place in desk.playable)
        spite = "Press a Spite's letter to play or arm it. " if has_spite else ""
        canvas.put(1, y, spite + hold, "" if spite else "faint")


def _misses_a_link(state: InGame) -> bool:
    is_waiting = (state.holdup.awaited or isinstance(state, Rejoining)) and not state.tournament
    has_lost = any(each.presence in (Presence.DROPPED, Presence.QUIT) for each in state.seats)
    return bool(is_waiting and has_lost and state.resume_command)


def _countdown(canvas: Canvas, left: float) -> str:
    if not left:
        return ""
    canvas.animated = True
    filled = min(_COUNTDOWN_CELLS, int(left * _CELLS_A_SECOND) + 1)
    return f"Spite window {left:.1f} s {'█' * filled:░<{_COUNTDOWN_CELLS}}"
