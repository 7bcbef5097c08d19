"""The sentence that says what the table is waiting for, and what the person can do."""

from p2pspite.common.text import count, listed
from p2pspite.console.controller import Controller
from p2pspite.console.game_log import TextLine
from p2pspite.rules import Kind, Phase, Reason, View
from p2pspite.rules.ruleset import MIN_SEATS
from p2pspite.session.decisions import is_forced
from p2pspite.session.table_state import Presence, Stage, TableState

ABSENCES = {
    Presence.HERE: "idle",
    Presence.DROPPED: "dropped",
    Presence.QUIT: "quit",
    Presence.ELSEWHERE: "at another table",
    Presence.GONE: "left",
    Presence.VOTED_OFF: "voted off",
}


def status(controller: Controller) -> TextLine:
    state = controller.state
    if line := waiting_line(state):
        return line
    if state.ending:
        won = state.view and state.ending.winner == state.view.seat
        words = controller.narrator.ending(state.ending)
        if state.ending.reason is Reason.REMOVED:
            words += " For the next game, `quit` and then `p2pspite join`."
        return TextLine(words, "turn" if won else "warning")
    if state.progress or not state.view:
        return TextLine("Shuffling: every player shuffles, and checks the others' proofs.")
    if state.autoplay:
        return TextLine(f"{state.autoplay} is playing for you. Type `back` to take over.")
    if state.view.active == state.view.seat:
        return TextLine(_on_my_turn(controller, state.view), "strong")
    turn = f"{controller.narrator.whose(state.view.active)} turn."
    if controller.assistant.queued:
        return TextLine(
            f"{turn} Your {controller.assistant.queued.source} is played as the window closes."
        )
    return TextLine(turn)


def waiting_line(state: TableState) -> TextLine | None:
    """What holds the table up, if it is anything but the ordinary course of play."""
    if state.delay:
        return TextLine(state.delay, "" if state.stage is Stage.FINDING else "warning")
    if state.stage is Stage.LOBBY:
        return TextLine(_in_lobby(state))
    if state.waiting_for:
        return TextLine(f"Waiting for {listed(list(state.waiting_for))} to open the rematch.")
    if state.overdue and not (state.awaited and too_few_to_vote(state, 1 + len(state.awaited))):
        return TextLine(_overdue(state), "warning")
    return TextLine(_awaiting(state), "warning") if state.awaited else None


def _in_lobby(state: TableState) -> str:
    if state.deals_soon:
        return "Dealing in a few seconds, so that every guest can see the last change."
    if state.capacity and state.capacity == len(state.seats):
        return "Dealing in a few seconds. If the table does not suit you, `leave` now."
    if state.capacity:
        missing = count(max(state.capacity - len(state.seats), 0), "more player")
        return f"Waiting for {missing}: a full table deals by itself."
    if state.waiting_for:
        names = listed(list(state.waiting_for))
        return f"Waiting for {names} to play again: then the table deals by itself."
    if not state.hosting:
        return "Waiting for the host to deal."
    if len(state.seats) < MIN_SEATS:
        return "Waiting for players. You can add a bot."
    return "Deal when everyone is here."


def too_few_to_vote(state: TableState, against: int) -> bool:
    out = (Presence.GONE, Presence.VOTED_OFF)
    return not state.allows_votes or 2 * against >= sum(
        not c.bot and c.presence not in out for c in state.seats
    )


def _overdue(state: TableState) -> str:
    waiting, seating = "Your turn: the table is waiting for you.", state.seats
    if too_few_to_vote(state, 1):
        return waiting
    voters = [seating[seat].name for seat, wish in state.votes if any(seating[s].you for s in wish)]
    threat = f"{listed(voters)} voted" if voters else "The others can vote"
    return f"{waiting} {threat} to go on without you. Make a move to keep your seat."


def _awaiting(state: TableState) -> str:
    seating = state.seats
    who = [f"{seating[seat].name} ({ABSENCES[seating[seat].presence]})" for seat in state.awaited]
    waiting, view = f"Waiting for {listed(who)}.", state.view
    if state.autoplay:
        waiting += f" {state.autoplay} has your seat."
    elif view and view.active == view.seat and not view.legal:
        waiting += " Your move waits too."
    if too_few_to_vote(state, len(state.awaited)):
        why = "Too few are here to vote" if state.allows_votes else "This table has no votes"
        return f"{waiting} {why}: wait, `quit` for now, or `leave`."
    voters = [seat for seat, _ in state.votes]
    if any(seating[seat].you for seat in voters):
        return f"{waiting} You voted to go on without them; `unvote` takes that back."
    if voters:
        names = listed([seating[seat].name for seat in voters])
        return f"{waiting} {names} voted to go on without them: `vote` agrees."
    return f"{waiting} Type `vote` to go on without them."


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


def can_ask_for_rematch(state: TableState) -> bool:
    return bool(state.ending and state.ending.allows_rematch and not state.waiting_for)


def score(state: TableState) -> str:
    return "Score: " + ", ".join(f"{seated.name} {seated.wins}" for seated in state.seats) + "."
