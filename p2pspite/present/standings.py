"""A tournament between its games: what it waits for, and what can be done about it."""

from collections.abc import Iterator
from functools import partial

from p2pspite.common.text import count, listed
from p2pspite.present.parts import Form, Grid, Line, Prompt, Row
from p2pspite.present.verbs import act
from p2pspite.session import commands
from p2pspite.session.standings import RoundTable, TournamentState
from p2pspite.session.states import Standings, State, Watching

_FINISH = "End the tournament now, with the results so far? Nobody wins an unfinished game."
_DROP = "Rule {} out for good? Everyone sees it as a ruling."
_RULE = "Rule that {1} wins table {0}? Everyone sees it as a ruling."


def round_in_words(tournament: TournamentState) -> str:
    if tournament.winners or (tournament.is_over and tournament.warning):
        return "final standings"
    if tournament.round > tournament.rounds:
        return "play-off for first place"
    if tournament.round:
        return f"round {tournament.round} of {tournament.rounds}"
    return f"{len(tournament.standings)} of {tournament.wanted} entered"


def verdict(tournament: TournamentState) -> str:
    winners, how = list(tournament.winners), tournament.decided_by
    words = f"{listed(winners)} {'wins' if len(winners) == 1 else 'share'} the tournament"
    return f"{words}, {how}!" if how else f"{words}!"


def table_in_words(table: RoundTable) -> str:
    waiting = f"waiting for {listed(list(table.waits_for))}"
    return table.outcome or (waiting if table.waits_for else "playing")


def standings_grid(tournament: TournamentState) -> Grid:
    rows = tournament.standings
    cells = [[str(r.place), r.name, str(r.points), f"{r.wins} of {r.games}", r.note] for r in rows]
    own = next((n for n, each in enumerate(rows) if each.you), None)
    return Grid(("Place", "Player", "Points", "Won", "Notes"), cells, own)


def tournament_status(tournament: TournamentState) -> Line:
    if tournament.warning and not tournament.winners:
        return Line(tournament.warning, "warning")
    if tournament.winners:
        return Line(f"{verdict(tournament)} {tournament.warning}".rstrip(), "turn")
    if not tournament.round:
        missing = count(max(tournament.wanted - len(tournament.standings), 1), "more player")
        return Line(f"Waiting for {missing}: then the first round starts by itself.")
    if playing := sum(not table.outcome for table in tournament.tables):
        plays_on = tournament.is_entrant and tournament.round < tournament.rounds
        then = " Your next table will open by itself." if plays_on else ""
        return Line(f"{count(playing, 'table')} still playing.{then}")
    if tournament.is_over or not tournament.has_another_round:
        return Line("Checking the last records.")
    if tournament.is_short_of_players:
        words = "Too few are left for a round. More can enter, or the organiser can end it."
        return Line(words, "warning", (Prompt("finish", "to end it"),))
    if tournament.round >= tournament.rounds:
        return Line("First place is tied. A play-off starts in a few seconds.")
    return Line(f"Round {tournament.round + 1} starts in a few seconds.")


def tournament_forms(state: State) -> list[Form]:
    if not (tournament := state.tournament) or tournament.is_over:
        return []
    organising = [act("finish", commands.Finish(), question=_FINISH)]
    if names := [row.name for row in tournament.standings]:
        dropping = act(
            "drop", commands.Drop, question=_DROP.format, argument="PLAYER", options=names
        )
        organising.insert(0, dropping)
    tables = Form("This round", list(_tables(state, tournament)))
    return [tables, Form("Organise", organising)] if tournament.is_organiser else [tables]


def _tables(state: State, tournament: TournamentState) -> Iterator[Row]:
    own = {row.name for row in tournament.standings if row.you}
    is_free = isinstance(state, Standings | Watching) and state.own_seat is None
    may_watch = is_free and (tournament.is_entrant or not state.own.lender)
    for number, table in enumerate(tournament.tables, 1):
        actions = []
        if may_watch and not table.outcome and own.isdisjoint(table.names):
            key = str(number) if tournament.is_entrant and number < 10 else ""
            actions.append(act(f"watch {number}", commands.WatchTable(number - 1), key=key))
        if tournament.is_organiser and not table.is_signed:
            no_one = "none of those who play there" if "nobody" in table.names else "nobody"
            named = {"argument": "WINNER", "options": [*table.names, no_one]}
            ruling, question = partial(_ruling, number - 1, table), partial(_RULE.format, number)
            actions.append(act(f"rule {number}", ruling, question=question, **named))
        yield Row(f"Table {number}: {' v '.join(table.names)}, {table_in_words(table)}", actions)


def _ruling(index: int, table: RoundTable, winner: str) -> commands.Command:
    return commands.RuleOn(index, winner if winner in table.names else None)
