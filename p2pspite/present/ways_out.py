"""Leaving and quitting: what each does from each stage, and what it asks first."""

from collections.abc import Iterator

from p2pspite.present.parts import Action
from p2pspite.present.verbs import act
from p2pspite.session.commands import Leave, WatchTable
from p2pspite.session.states import Finding, InGame, Lobby, Playing, State, Watching
from p2pspite.session.table import Setup


def leaving(state: State) -> Iterator[Action]:
    """An organiser who does not play cannot."""
    cup, question = state.tournament, _what_is_lost(state)
    is_watching = isinstance(state, Watching) and state.own_seat is None
    # A browser that only looks on sees whatever its lender does.
    if cup and is_watching and (cup.is_entrant or not state.own.lender):
        yield act("leave", WatchTable(None), label="Stop watching")
        return
    if only_looks_on(state):
        yield act("leave", Leave(), label="Take a seat")
        return
    if isinstance(state, Playing) and state.is_on_lan and (state.own.guests or state.handovers):
        whom = f"{state.handovers[0][1]} or a bot" if state.handovers else "a bot"
        question = f"You can hand your seat to {whom}, and the game goes on as it is. {question}"
    if state.own.guests and not state.own.lender and not (cup and cup.is_organiser):
        question = f"{question or 'Leave?'} Your guests lose their seats too."
    if not (cup and cup.is_organiser) or cup.is_entrant or cup.is_over:
        is_a_loss = (
            isinstance(state, InGame) and state.own.setup is Setup.BOTS and not state.own.is_shared
        )
        yield act("leave", Leave(), question=question, label="Give up" if is_a_loss else "Leave")


def only_looks_on(state: State) -> bool:
    """A guest's browser that has asked for no seat. Leaving takes it back to where it can."""
    is_placed = state.own_seat is not None or state.table.place or state.tournament
    return bool(state.own.lender and state.seats and not is_placed)


def _what_is_lost(state: State) -> str:
    cup, in_game = state.tournament, isinstance(state, InGame)
    if cup:
        if cup.is_over or not cup.is_entrant:
            return ""
        words = (
            "Stop playing, and only organise?"
            if cup.is_organiser
            else "Drop out of the tournament?"
        )
        return f"{words} This game counts as a loss." if in_game else words
    if state.own.setup in (Setup.PRACTICE, Setup.TUTORIAL) or isinstance(state, Finding):
        return ""
    if isinstance(state, InGame):
        if state.own.is_shared:
            return "End this game for everyone? It counts for nobody."
        if state.is_alone:
            return "Give up waiting? The game counts for nobody, and you cannot come back to it."
        return "Give up your seat for good? It counts as a loss."
    if isinstance(state, Watching):
        return "Leave, and give up your place in line?" if state.place_in_queue else ""
    if isinstance(state, Lobby) and state.is_host and len(state.seats) > 1:
        return "Leave this table? You are its host, so it may close."
    return "Give up the match? Its score is lost." if _is_mid_match(state) else "Leave this table?"


def _is_mid_match(state: State) -> bool:
    table = state.table
    return state.own.setup is Setup.BOTS and bool(table.rules.match_to) and not table.champion


def can_be_resumed(state: State) -> bool:
    if cup := state.tournament:
        return not cup.is_over and (cup.is_entrant or cup.is_organiser)
    is_in_game = isinstance(state, InGame) and state.own.setup in (Setup.BOTS, Setup.LAN)
    has_guests = bool(state.own.guests and state.own.lending_id)
    return is_in_game or has_guests or _is_mid_match(state)


def quit_question(state: State) -> str:
    """Empty where nothing is left behind."""
    if not can_be_resumed(state):
        is_midway = isinstance(state, Lobby) or (state.lesson and not state.ending)
        return "Quit?" if is_midway else ""
    if state.tournament:
        return "Quit for now? You can resume the tournament later."
    if state.is_on_lan and not isinstance(state, InGame):
        return "Quit for now? The table is kept, and your guests' pages wait for it."
    if state.is_on_lan:
        return "Quit for now? The others wait until you resume. To let them go on, leave."
    return "Quit for now? The game is saved, and you can resume it."
