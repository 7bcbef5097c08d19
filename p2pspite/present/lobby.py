"""Who is at a table and who waits, and what its lobby waits for."""

from p2pspite.common.text import count, listed
from p2pspite.present.parts import Grid, Line, Prompt
from p2pspite.present.standings import standings_grid
from p2pspite.session.states import Ended, Lobby, State
from p2pspite.session.table import Presence, SeatState, Table
from p2pspite.session.words import points_in_words


def lobby_status(state: Lobby) -> Line:
    names = listed(list(state.waiting_for))
    if state.deals_soon:
        return Line("Dealing in a few seconds, so that everyone has time to read the terms.")
    rules, here = state.table.rules, [seated.name for seated in state.seats]
    is_whole = len(here) >= (state.capacity or rules.fewest_seats) and not names
    if is_whole and (misfit := state.table.lineup.misfit(rules, here)):
        return Line(misfit, "warning")
    if state.capacity == len(state.seats):
        way_out = Prompt("leave", "if the table does not suit you")
        return Line("Dealing in a few seconds.", prompts=(way_out,))
    if names and state.deals_when_ready:
        words = f"Waiting for {names} to sit down: then the table deals by itself."
        return Line(words, prompts=(Prompt("deal", "again to start without them"),))
    if state.capacity:
        missing = count(max(state.capacity - len(state.seats), 0), "more player")
        return Line(f"Waiting for {missing}: a full table deals by itself.")
    if not state.is_host:
        return Line("Waiting for the host to deal.")
    if names:
        return Line(f"Change what you like, then deal: the table waits for {names} to be ready.")
    if len(here) < rules.fewest_seats:
        return Line(
            f"Waiting for players{': partners need 4' * rules.partners}. You can add a bot."
        )
    return Line("Deal when everyone is here.")


def on_whose_machine(seated: SeatState) -> str:
    return f"{seated.name}, on {seated.lender}'s machine" if seated.lender else seated.name


def seat_notes(seated: SeatState, table: Table) -> str:
    rules, size = table.rules, table.lineup.size_of(seated.name)
    partner = table.lineup.partner_of(seated.name, [each.name for each in table.seats])
    notes = {
        "you": seated.you,
        "bot": seated.bot,
        f"with {partner}": partner and rules.partners,
        f"stack of {size}": size,
        str(seated.presence): seated.presence in (Presence.VOTED_OFF, Presence.AWAY),
        points_in_words(seated.points, rules): seated.points,
    }
    return ", ".join(note for note, holds in notes.items() if holds)


def empty_seats(state: State) -> list[str]:
    """Those after the taken ones: kept for somebody, or free."""
    if not isinstance(state, Lobby):
        return []
    kept = [f"{name}: not ready yet" for name in state.waiting_for]
    return kept + ["free"] * ((state.capacity or 0) - len(state.seats) - len(kept))


def score(state: State) -> str:
    rows = ", ".join(f"{row.name} {row.points}" for row in state.table.score)
    goal = f" First to {to}." if (to := state.table.rules.match_to) else ""
    return f"Score: {rows}.{goal}" if rows else ""


def score_grid(state: State) -> list[Grid]:
    rows, width = state.table.score, 3 if state.is_on_lan else 2
    cells = [[each.name, str(each.points), str(each.games)][:width] for each in rows]
    own = next((n for n, each in enumerate(rows) if each.you), None)
    return [Grid(("Player", "Points", "Games")[:width], cells, own)] if rows else []


def who_is_here(state: State) -> list[Grid | Line]:
    grids = [standings_grid(state.tournament)] if state.tournament else score_grid(state)
    return [*grids, *company(state)] if grids else [Line("No game is scored yet."), *company(state)]


def company(state: State) -> list[Line]:
    """Who is ready for the next game, who waits for a seat, and who watches."""
    ready: tuple[str, ...] = ()
    out: list[str] = []
    if isinstance(state, Ended):
        own = {seated.name for seated in state.seats if seated.you and state.gives_way}
        ready, out = state.ready, ["you" if name in own else name for name in state.giving_way]
    groups = {
        "Ready": list(ready),
        "Waiting for a seat": list(state.table.queue),
        "Sitting out the next game": out,
        "Watching": list(state.table.watchers),
    }
    return [Line(f"{what}: {listed(names)}.") for what, names in groups.items() if names]
