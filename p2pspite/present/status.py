"""The one line that says what a table waits for, and the words at its top and at its end."""

from p2pspite.common.text import count
from p2pspite.present.fairness import FAIR_DEAL
from p2pspite.present.holdups import holdup, rejoining
from p2pspite.present.lobby import lobby_status
from p2pspite.present.parts import Line, Prompt
from p2pspite.present.standings import round_in_words, tournament_status
from p2pspite.rules import Kind, Phase, Reason, View
from p2pspite.session.decisions import is_forced
from p2pspite.session.states import (
    Covered,
    Ended,
    Finding,
    Lobby,
    Playing,
    Rejoining,
    Standings,
    State,
    Watching,
)
from p2pspite.session.table import Ending
from p2pspite.session.words import Narrator

SHUFFLING = f"Shuffling. {FAIR_DEAL}"


def status(state: State) -> Line:
    line = waiting_line(state) or _ordinary(state)
    place = state.table.place or (isinstance(state, Watching) and state.place_in_queue)
    if place and not (state.trouble or isinstance(state, Playing)):
        place_in_words = "next" if place == 1 else f"number {place}"
        return line.then(Line(f"You are {place_in_words} in line for a seat."))
    if not (isinstance(state, Playing) and (move := state.chosen)):
        return line
    if state.view.active != state.view.seat:
        whose = Narrator.at(state).whose(state.view.active)
        words = f"Your {move.source} is ready. It lands just before {whose} next move."
    else:
        what = "the others" if state.holdup.awaited else "the Spite window"
        words = f"Your move waits for {what}."
    waits = Line(words, "strong", (Prompt("cancel", "to take it back"),))
    return line.then(waits) if line.style == "warning" else waits


def waiting_line(state: State) -> Line | None:
    """What holds the table up, if it is anything but the ordinary course of play."""
    match state:
        case Finding():
            return Line(f"{state.doing} {state.trouble}".rstrip())
        case State() if state.trouble:
            return Line(state.trouble, "warning")
        case Lobby():
            return lobby_status(state)
        case Rejoining():
            return rejoining(state)
        case Ended() if state.next_host:
            return Line(f"Waiting for {state.next_host} to open the rematch.")
    return holdup(state)


def _ordinary(state: State) -> Line:
    view, narrator = state.view, Narrator.at(state)
    if state.tournament and isinstance(state, Standings):
        return tournament_status(state.tournament)
    if state.ending:
        return _at_the_end(state, state.ending)
    if isinstance(state, Watching):
        doing = f"Waiting for the {'next game' if state.is_out_of_sight else 'cards'}."
        doing = f"{narrator.whose(view.active)} turn." if view else doing
        return Line(
            f"Watching. {doing}"
            if state.place_in_queue is None and not state.table.place
            else doing
        )
    if isinstance(state, Covered):
        turn = f"{narrator.whose(state.view.active)} turn."
        if state.awaited is None:
            return Line(turn)
        return Line(f"{turn} Hand the screen over.", "turn", (Prompt("reveal", "to go on"),))
    if state.own.is_shared and view and view.active != view.seat and not state.own.autoplay:
        spite = "You can play a Spite now." if view.legal else "You have nothing to play now."
        return Line(f"The game waits. {spite}", prompts=(Prompt("cover", "to go on"),))
    if not (view and isinstance(state, Playing)) or state.progress:
        return Line(SHUFFLING if state.is_on_lan else "")
    if bot := state.own.autoplay:
        return Line(f"{bot} is playing for you.", prompts=(Prompt("back", "to take over"),))
    if view.active != view.seat:
        return Line(f"{narrator.whose(view.active)} turn.")
    return Line(f"Your turn{_what_to_do(view)}", "turn")


def _what_to_do(view: View) -> str:
    if not (kinds := {move.kind for move in view.legal}):
        return "."
    if view.phase is Phase.MALICE:
        return ": malice! Who gets a card under their stack?"
    if is_forced(view):
        return f": you must play a {view.card(view.legal[0])}."
    if Kind.STORE not in kinds:
        return ": you have no card to store, so show your hand to end it."
    if kinds != {Kind.STORE}:
        return ": play a marked card, or store one to end your turn."
    return ": nothing fits, so store a hand card to end your turn."


def _at_the_end(state: State, ending: Ending) -> Line:
    words, prompts = Narrator.at(state).ending(ending), []
    if ending.reason is Reason.REMOVED and can_queue(state):
        prompts.append(Prompt("wait", "to queue for the next game"))
    if state.own.lender and is_ready(state):
        words += f" You are ready, and {state.own.lender} starts the next game."
    if state.table.champion:
        words += f" {state.table.champion} wins the match!"
        prompts.append(Prompt("new match", "to start another"))
    return Line(words, "turn" if has_won(state) else "warning", tuple(prompts))


def has_won(state: State) -> bool:
    """At a shared screen, whether any of its people has."""
    winners = state.ending.winners if state.ending else ()
    if state.own.is_shared:
        return not all(state.seats[seat].bot for seat in winners)
    return state.own_seat in winners


def is_ready(state: State) -> bool:
    """Whether this person has asked for a rematch, and waits for it."""
    if not isinstance(state, Ended):
        return False
    return bool(state.next_host) or any(s.you and s.name in state.ready for s in state.seats)


def is_in_line(state: State) -> bool:
    return isinstance(state, Watching) and state.place_in_queue is not None


def can_queue(state: State) -> bool:
    is_closed = state.tournament or state.own.lender or (state.ending and state.trouble)
    return state.is_on_lan and state.is_onlooker and not (is_in_line(state) or is_closed)


def title(state: State) -> str:
    return state.table.name or "Spite & Malice"


def about(state: State) -> str:
    """What stands beside the title."""
    if state.tournament and isinstance(state, Standings):
        return round_in_words(state.tournament)
    table = state.table
    parts = [
        f"{len(table.watchers)} watching" if table.watchers else "",
        f"{len(table.queue)} waiting" if table.queue else "",
        f"{table.rules.name} rules" if table.seats else "",
        f"turn {state.view.turn}" if state.view else "",
    ]
    return " · ".join(filter(None, parts))


def cheer(state: State) -> str:
    """The headline of a game that was played to its end."""
    if not (state.ending and state.view and (result := state.view.result)):
        return ""
    if result.winner is None:
        return "A draw"
    return Narrator.at(state).wins(result.winners) + "!" * has_won(state)


def game_summary(state: State) -> str:
    """How long a finished game took, and how close it was."""
    if not (view := state.view) or not view.result:
        return ""
    others = [
        each for each in view.players if each.playing and each.seat not in view.result.winners
    ]
    others.sort(key=lambda player: len(player.stack))
    left = [f"{len(p.stack)} for {Narrator.at(state).name(p.seat)}" for p in others]
    is_close = view.result.reason is Reason.STACK and any(
        view.cards_to_go(player.seat) == 1 for player in others
    )
    words = f"{count(view.turn, 'turn')}{', and very close' if is_close else ''}."
    return f"{words} Stack cards left: {', '.join(left)}." if left else words
