"""The sentence that says what the table is waiting for, and what the person can do."""

from p2pspite.common.text import count, listed
from p2pspite.console.controller import Controller
from p2pspite.console.game_log import TextLine
from p2pspite.rules import Kind, Phase, Reason, View
from p2pspite.rules.ruleset import MIN_SEATS
from p2pspite.session.decisions import is_forced
from p2pspite.session.table_state import Presence, Stage, TableState, TournamentState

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
    if state.tournament and state.stage is Stage.STANDINGS:
        return tournament_status(state.tournament)
    if state.ending:
        won = state.ending.winner is not None and state.ending.winner == state.own_seat
        words = controller.narrator.ending(state.ending)
        if state.ending.reason is Reason.REMOVED:
            words += "" if state.tournament else " Type `wait` to queue for the next game."
        if state.place_in_queue:
            words += f" {_place_in_words(state.place_in_queue)}"
        if state.champion:
            words += f" {state.champion} wins the match!"
        return TextLine(words, "turn" if won else "warning")
    if state.stage is Stage.WATCHING:
        return TextLine(_as_watcher(controller))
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
    if state.tournament and not state.waiting_for:
        return "Dealing."
    if state.capacity and state.capacity == len(state.seats):
        return "Dealing in a few seconds. If the table does not suit you, `leave` now."
    names = listed(list(state.waiting_for))
    if state.tournament or (names and state.deals_when_ready):
        again = " `deal` again starts without them." * state.hosting
        return f"Waiting for {names} to sit down: then the table deals by itself.{again}"
    if state.capacity:
        missing = count(max(state.capacity - len(state.seats), 0), "more player")
        return f"Waiting for {missing}: a full table deals by itself."
    if not state.hosting:
        return "Waiting for the host to deal."
    if names:
        return f"Change what you like, then deal: the table waits for {names} to be ready."
    if len(state.seats) < MIN_SEATS:
        return "Waiting for players. You can add a bot."
    return "Deal when everyone is here."


def _as_watcher(controller: Controller) -> str:
    state, place = controller.state, controller.state.place_in_queue
    if state.view:
        doing = f"{controller.narrator.whose(state.view.active)} turn."
    elif state.is_out_of_sight:
        doing = "Waiting for the next game."
    else:
        doing = "Waiting for the cards."
    if place is None:
        return f"Watching. {doing}"
    return f"{doing} {_place_in_words(place)}" if place else doing


def _place_in_words(place: int) -> str:
    return f"You are {'next' if place == 1 else f'number {place}'} in line for a seat."


def verdict(tournament: TournamentState) -> str:
    winners, rows = list(tournament.winners), tournament.standings
    is_close = len(rows) > len(winners) and rows[len(winners)].points == rows[0].points
    how = ", on wins and then on opponents' points" * is_close
    return f"{listed(winners)} {'wins' if len(winners) == 1 else 'share'} the tournament{how}!"


def tournament_status(tournament: TournamentState) -> TextLine:
    if tournament.warning and not tournament.winners:
        return TextLine(tournament.warning, "warning")
    if tournament.winners:
        return TextLine(f"{verdict(tournament)} {tournament.warning}".rstrip(), "turn")
    if not tournament.round:
        missing = count(max(tournament.wanted - len(tournament.standings), 1), "more player")
        return TextLine(f"Waiting for {missing}: then the first round starts by itself.")
    taken = " Your next table will open by itself." * tournament.is_entrant
    if playing := sum(not table.outcome for table in tournament.tables):
        taken *= tournament.round < tournament.rounds
        return TextLine(f"{count(playing, 'table')} still playing.{taken}")
    if tournament.round == tournament.rounds or tournament.is_over:
        return TextLine("Checking the last records.")
    return TextLine(f"Round {tournament.round + 1} starts in a few seconds.")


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
        if state.tournament:
            return f"{waiting} If they stay away, the organiser rules on the game: just wait."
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
    has_a_next = state.ending and state.ending.allows_rematch and not state.tournament
    return bool(has_a_next and not (state.waiting_for or state.is_onlooker or state.champion))


def can_queue(state: TableState) -> bool:
    return state.is_onlooker and state.place_in_queue is None and not state.tournament


def score(state: TableState) -> str:
    rows = ", ".join(f"{row.name} {row.points}" for row in state.score)
    goal = f" First to {state.rules.match_to}." if state.rules.match_to else ""
    return f"Score: {rows}.{goal}" if rows else ""


def company(state: TableState) -> list[str]:
    """Who is ready for the next game, who waits for a seat, and who watches."""
    out = ["you" if state.gives_way and _is_you(state, n) else n for n in state.giving_way]
    groups = {
        "Ready": state.ready if state.ending else (),
        "Waiting for a seat": state.queue,
        "Sitting out the next game": out,
        "Watching": state.watchers,
    }
    return [f"{what}: {listed(list(names))}." for what, names in groups.items() if names]


def _is_you(state: TableState, name: str) -> bool:
    return any(seated.you and seated.name == name for seated in state.seats)
