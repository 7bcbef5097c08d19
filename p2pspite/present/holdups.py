"""Whom a game waits for and whose vote is missing, in words for a player, a guest or a watcher."""

from collections.abc import Collection

from p2pspite.common.text import listed
from p2pspite.present.assistant import chosen_in
from p2pspite.present.parts import Line, Prompt
from p2pspite.session.states import State
from p2pspite.session.table import Presence, SeatState

ABSENCES = {
    Presence.HERE: "idle",
    Presence.DROPPED: "dropped",
    Presence.QUIT: "quit",
    Presence.ELSEWHERE: "at another table",
    Presence.AWAY: "away",
    Presence.GONE: "left",
    Presence.VOTED_OFF: "left behind",
}
WAYS_OUT = Prompt("quit", "to stop for now"), Prompt("leave", "to give up")


def holdup(state: State) -> Line | None:
    """None in the ordinary course of play."""
    view, own = state.view, state.own_seat
    if state.ending:
        return None
    if awaited := state.holdup.awaited:
        return _waiting_for(state, awaited).then(_what_next(state))
    if view and view.active != own and state.seats[view.active].presence is Presence.AWAY:
        return _waiting_for(state, [view.active])
    # One who has been cut off is warned by the votes, as their own minute has not run.
    if state.holdup.overdue or (view and view.active == own and _voted(state, [view.active])):
        return Line(_overdue(state), "warning")
    return None


def rejoining(state: State) -> Line:
    def names(*why: Presence) -> list[str]:
        return [s.name for s in state.seats if s.presence in why and not (s.bot or s.lender)]

    if elsewhere := names(Presence.ELSEWHERE):
        words = f"{listed(elsewhere)} {'is' if len(elsewhere) == 1 else 'are'} at another table."
    elif absent := names(Presence.DROPPED, Presence.QUIT):
        words = f"Waiting for {listed(absent)} to come back."
    else:
        return Line("Back at the table: calling the other players.", "warning")
    return Line(words, "warning", WAYS_OUT)


def can_vote(state: State) -> bool:
    """Whether this player's vote against all who are awaited is needed, and has not been cast."""
    awaited = state.holdup.awaited
    return bool(awaited) and state.own_seat in _yet_to_vote(state, awaited)


def vote_question(state: State, seats: tuple[int, ...]) -> str:
    """A vote is against a machine, with everyone who sits at it."""

    def machine(seated: SeatState) -> str:
        return seated.lender or seated.name

    machines = {machine(state.seats[seat]) for seat in seats}
    names = listed([seated.name for seated in state.seats if machine(seated) in machines])
    return f"Vote to go on without {names}? If all agree, every hand is dealt afresh."


def _waiting_for(state: State, seats: Collection[int]) -> Line:
    def who(seat: int) -> str:
        seated = state.seats[seat]
        why = "has not voted" if seat in state.holdup.slow_to_vote else ABSENCES[seated.presence]
        return f"{seated.name} ({why})"

    names, prompts = [*map(who, seats), *(["you"] if state.holdup.overdue else [])], []
    if guest := next((state.seats[seat] for seat in seats if state.seats[seat].guest), None):
        if guest.presence is Presence.AWAY:
            prompts.append(Prompt("invite", "to show them the code"))
        prompts.append(Prompt("remove", "to hand that seat to a bot", guest.guest))
    return Line(f"Waiting for {listed(names)}.", "warning", tuple(prompts))


def _what_next(state: State) -> Line:
    view, own, held = state.view, state.own_seat, state.holdup
    if any(state.seats[seat].guest for seat in held.awaited):
        return Line(_tally(state, held.awaited, "you all"))
    if own is None or (state.own.lender and not state.tournament):
        return Line(_tally(state, held.awaited, "them"))
    words = ""
    if state.own.autoplay:
        words = f"{state.own.autoplay} has your seat. "
    elif view and view.active == view.seat and not (view.legal or chosen_in(state)):
        words = "Your move waits too. "
    if not held.voters:
        if state.tournament:
            return Line(f"{words}If it lasts, the organiser rules that they lose: just wait.")
        why = "Too few are here to vote" if held.allows_votes else "This game has no votes"
        return Line(f"{words}{why}, so you can only wait.", prompts=WAYS_OUT)
    if not _voted(state, held.awaited):
        return Line(words, prompts=(Prompt("vote", "to go on without them"),))
    words += _tally(state, held.awaited, "them and you" if _voted(state, [own]) else "them")
    prompt = Prompt("vote", "to agree") if can_vote(state) else Prompt("unvote", "to withdraw")
    return Line(words, prompts=(prompt,))


def _overdue(state: State) -> str:
    words, own = "Your turn: the table is waiting for you.", state.own_seat
    if state.tournament:
        return f"{words} Make a move now, or the organiser rules that you lose."
    if own is None or not state.holdup.voters:
        return words
    threat = "The others can vote to go on without you."
    threat = _tally(state, [own], "you") if _voted(state, [own]) else threat
    return f"{words} {threat} Make a move to keep your seat."


def _tally(state: State, against: Collection[int], whom: str) -> str:
    """Empty where no vote can carry."""
    voted, missing = _voted(state, against), _yet_to_vote(state, against)
    if not voted:
        return f"{_names(state, missing)} can vote to go on without {whom}." if missing else ""
    words = f"{_names(state, voted)} voted to go on without {whom}."
    return f"{words} Yet to vote: {_names(state, missing, 'you')}." if missing else words


def _voted(state: State, against: Collection[int]) -> list[int]:
    votes = dict(state.holdup.votes)
    return [seat for seat in state.holdup.voters if set(against) <= set(votes.get(seat, ()))]


def _yet_to_vote(state: State, against: Collection[int]) -> list[int]:
    return [seat for seat in state.holdup.voters if seat not in _voted(state, against)]


def _names(state: State, seats: Collection[int], you: str = "You") -> str:
    others = [state.seats[seat].name for seat in seats if seat != state.own_seat]
    return listed([you, *others] if state.own_seat in seats else others)
