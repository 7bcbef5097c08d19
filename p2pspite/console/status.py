"""The sentence that says what the table is waiting for, and what the person can do."""

from p2pspite.console.controller import Controller
from p2pspite.rules import Kind, Phase, View
from p2pspite.session.decisions import is_forced
from p2pspite.session.game_log import TextLine
from p2pspite.session.table_words import table_status, waiting_move


def status(controller: Controller) -> TextLine:
    state, waiting = controller.state, waiting_move(controller.state)
    way_back = (
        " Type `cancel` to take it back." if controller.settings.plain else " Esc takes it back."
    )
    waiting += way_back * bool(waiting)
    if line := table_status(state):
        return line._replace(text=f"{line.text} {waiting}".rstrip())
    if waiting or not state.view:
        return TextLine(waiting, "strong")
    if state.view.active == state.view.seat:
        return TextLine(_on_my_turn(controller, state.view), "strong")
    return TextLine(f"{controller.narrator.whose(state.view.active)} turn.")


def _on_my_turn(controller: Controller, view: View) -> str:
    kinds = {move.kind for move in view.legal}
    if not kinds:
        return "One moment..."
    if move := controller.assistant.plays_itself(view):
        return f"Forced: {controller.narrator.option(view, move)}."
    if view.phase is Phase.MALICE:
        return "Your turn: malice! Who gets a card under their stack?"
    if is_forced(view):
        return f"Your turn: you must play a {view.card(view.legal[0])}."
    if Kind.STORE not in kinds:
        return "Your turn: you have no card to store, so type `show` to end it."
    if kinds != {Kind.STORE}:
        return "Your turn: play a card in a double frame, or store one to end the turn."
    return "Your turn: nothing fits a build pile. Store a hand card to end the turn."
