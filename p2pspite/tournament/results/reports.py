"""A tournament's results as words, JSON events and a screen's state."""

from collections.abc import Collection
from typing import Any

from p2pspite.common.text import count, listed
from p2pspite.session.news import Milestone, News, Notice
from p2pspite.session.standings import MIN_ENTRANTS, RoundTable, TieBreak, TournamentState
from p2pspite.session.table import ScoreRow
from p2pspite.tournament.log.entries import Dropped, Fixture, Ousted, Ruling
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.results.rounds import has_another_round
from p2pspite.tournament.results.store import TournamentStore


def players_as_json(store: TournamentStore) -> list[dict[str, Any]]:
    return [
        {"name": row.name, "points": row.points, "games": row.games, "wins": row.wins}
        | {"place": row.place, "faults": row.faults}
        for row in _rows(store, None)
    ]


def round_news(log: TournamentLog, number: int, me: int | None) -> list[News]:
    paired, names = log.rounds[number - 1], [each.name for each in log.entrants]
    tables = [[names[entrant] for entrant in table] for table in paired.tables]
    bye = None if paired.bye is None else names[paired.bye]
    fields = {"event": "round", "n": number, "tables": tables, "bye": bye}
    title, scores = f"Round {number} of {log.charter.rounds}", "scores as a win does"
    if log.is_play_off(number):
        fields["play_off"], title, scores = True, "A play-off for first place", "takes you through"
    news: list[News] = [Milestone(fields)]
    if me is not None and paired.bye == me:
        news.append(Notice(f"{title}: you have the bye, which {scores}."))
    for others in ([names[n] for n in table if n != me] for table in paired.tables if me in table):
        news.append(Notice(f"{title}: you play {listed(others)}."))
    return news


def final_news(store: TournamentStore) -> Milestone:
    fields = {"event": "standings", "folder": str(store.folder), "players": players_as_json(store)}
    rulings = [ruling_in_words(store, each) for each in store.log.ruled]
    return Milestone(fields | {"rulings": rulings})


def ruling_in_words(store: TournamentStore, ruling: Ruling | Dropped | Ousted) -> str:
    entrants = store.log.entrants
    if isinstance(ruling, Dropped):
        how = "for good" if ruling.is_for_good else "for being away, and may enter again"
        return f"Ruling: {entrants[ruling.entrant].name} was dropped {how}."
    where = f"Ruling on {_place_of(ruling.fixture)}"
    if isinstance(ruling, Ousted):
        return f"{where}: {entrants[ruling.entrant].name} {ruling.why}, and loses."
    result = store.results[ruling.fixture]
    winner = "nobody" if ruling.winner is None else entrants[ruling.winner].name
    void = "" if result.is_ruling else " A signed result overrides it."
    return f"{where}: {winner} wins ({ruling.why}).{void}"


def _place_of(fixture: Fixture) -> str:
    return f"round {fixture.round}, table {fixture.table + 1}"


def warning(store: TournamentStore) -> str:
    log = store.log
    if log.offence and store.is_final:
        return f"{log.offence} The folder has the proof. These standings are final anyway."
    if log.offence:
        return f"{log.offence} The tournament stops here. Its folder has the proof."
    if not log.finish:
        return ""
    played, rounds = len(log.rounds), log.charter.rounds
    early = f"after {played} of {rounds} rounds" if played < rounds else "with no play-off"
    missing, late = count(len(store.open_tables), "table"), store.passed_over
    warnings = {
        "This copy lacks a record that the organiser counted.": not store.is_complete,
        f"{missing} ended with neither a record here nor a ruling.": store.open_tables,
        f"The organiser ended it {early}.": has_another_round(store),
        "Too few entrants have signed these standings, so a late record can still change them.": (
            played and store.is_complete and not store.is_final
        ),
        f"A record here gives another result for {listed([*map(_place_of, late)])}, "
        "and came too late to count.": late,
    }
    return " ".join(words for words, is_so in warnings.items() if is_so)


def tournament_state(
    store: TournamentStore, me: int | None, awaited: Collection[int] = ()
) -> TournamentState:
    """`awaited` has those whom the tables wait for."""
    log, ranking = store.log, store.ranking
    round_, fewest = len(log.rounds), 2 if log.rounds else MIN_ENTRANTS
    best = [row for row in ranking.placings if row.place == 1 and store.is_complete and round_]
    tables = (each for each in log.fixtures() if each.round == round_)
    return TournamentState(
        log.title,
        round_,
        log.charter.rounds,
        log.charter.players,
        _rows(store, me),
        winners=tuple(log.entrants[row.entrant].name for row in best),
        tables=tuple(_table(store, each, awaited) for each in tables),
        decided_by=ranking.decided_by,
        is_short_of_players=len(log.active) < fewest and round_ < log.charter.rounds,
        has_another_round=has_another_round(store) and not log.is_cut_short,
        rulings=tuple(ruling_in_words(store, each) for each in log.ruled),
        warning=warning(store) if log.offence or store.is_complete else "",
        is_over=log.is_over,
        is_entrant=me in log.active,
    )


def _rows(store: TournamentStore, me: int | None) -> tuple[ScoreRow, ...]:
    log, rows, games_left = store.log, [], store.games_left()
    is_played_off = store.ranking.decided_by is TieBreak.PLAY_OFF and not store.ranking.tied
    ruled = {result.winner for result in store.results.values() if result.is_ruling}
    for number, place, points, games, wins in store.ranking.placings:
        entrant = log.entrants[number]
        # A person who leaves a game also withdraws. A program leaves only when its bot has a fault.
        faults = games_left[number] if entrant.is_bot or entrant.serial == 1 else 0
        notes = {
            "won the play-off": is_played_off and place == 1,
            "dropped" if entrant.was_dropped else "left": not entrant.is_in,
            "ruled win": number in ruled,
            "bye": number in log.byes,
            "bot": entrant.is_bot,
            count(faults, "fault"): faults,
            f"on {entrant.lender}'s machine": entrant.lender,
        }
        note = ", ".join(words for words, is_so in notes.items() if is_so)
        rows.append(ScoreRow(entrant.name, points, games, wins, number == me, note, place, faults))
    return tuple(rows)


def _table(store: TournamentStore, fixture: Fixture, awaited: Collection[int]) -> RoundTable:
    entrants, outcome = store.log.entrants, ""
    if result := store.results.get(fixture):
        winner = "nobody" if result.winner is None else entrants[result.winner].name
        outcome = f"{winner} won, by a ruling" if result.is_ruling else f"{winner} won"
    names = {number: entrants[number].name for number in store.log.seating(fixture)}
    waits_for = tuple(names[number] for number in names if number in awaited and not outcome)
    return RoundTable(
        tuple(names.values()), outcome, waits_for, bool(result and not result.is_ruling)
    )
