"""A tournament's books as words, JSON events and a screen's state."""

from typing import Any

from p2pspite.common.text import count, listed
from p2pspite.session.news import Milestone, News, Notice
from p2pspite.session.table_state import RoundTable, ScoreRow, TournamentState
from p2pspite.tournament.books import Books
from p2pspite.tournament.bulletin import Bulletin, EntrantLine
from p2pspite.tournament.entries import Dropped, Fixture, Ruling


def players_as_json(books: Books) -> list[dict[str, Any]]:
    return [
        {"name": row.name, "points": row.points, "games": row.games, "wins": row.wins}
        for row in _rows(books, None)
    ]


def round_news(bulletin: Bulletin, number: int, me: int | None) -> list[News]:
    paired, names = bulletin.rounds[number - 1], [each.name for each in bulletin.entrants]
    tables = [[names[entrant] for entrant in table] for table in paired.tables]
    bye = None if paired.bye is None else names[paired.bye]
    news: list[News] = [Milestone({"event": "round", "n": number, "tables": tables, "bye": bye})]
    if me is not None and paired.bye == me:
        news.append(Notice(f"Round {number}: you have the bye, which scores as a win does."))
    for others in ([names[n] for n in table if n != me] for table in paired.tables if me in table):
        news.append(
            Notice(f"Round {number} of {bulletin.charter.rounds}: you play {listed(others)}.")
        )
    return news


def final_news(books: Books) -> list[News]:
    fields = {"event": "standings", "folder": str(books.folder), "players": players_as_json(books)}
    rulings = [ruling_in_words(books, each) for each in books.bulletin.ruled]
    return [*map(Notice, filter(None, [warning(books)])), Milestone(fields | {"rulings": rulings})]


def ruling_in_words(books: Books, ruling: Ruling | Dropped) -> str:
    entrants = books.bulletin.entrants
    if isinstance(ruling, Dropped):
        how = "for good" if ruling.is_for_good else "for being away, and may enter again"
        return f"Ruling: {entrants[ruling.entrant].name} was dropped {how}."
    (round_, table), result = ruling.fixture, books.results[ruling.fixture]
    winner = "nobody" if ruling.winner is None else entrants[ruling.winner].name
    void = "" if result.is_ruling else " A signed result overrides it."
    return f"Ruling on round {round_}, table {table + 1}: {winner} wins ({ruling.why}).{void}"


def warning(books: Books) -> str:
    bulletin = books.bulletin
    if bulletin.offence:
        return f"{bulletin.offence} The tournament stops here. Its folder has the proof."
    if not bulletin.finish:
        return ""
    if missing := [each for each in bulletin.fixtures() if each not in books.results]:
        return f"{count(len(missing), 'table')} ended with neither a record here nor a ruling."
    if (played := len(bulletin.rounds)) < bulletin.charter.rounds:
        return f"The organiser ended it after {played} of {bulletin.charter.rounds} rounds."
    return ""


def tournament_state(books: Books, me: int | None) -> TournamentState:
    bulletin, placings = books.bulletin, books.placings
    round_ = len(bulletin.rounds)
    best = [row for row in placings if row.merit == placings[0].merit] if books.is_complete else []
    return TournamentState(
        bulletin.title,
        round_,
        bulletin.charter.rounds,
        bulletin.charter.players,
        _rows(books, me),
        winners=tuple(bulletin.entrants[row.entrant].name for row in best),
        tables=tuple(_table(books, each) for each in bulletin.fixtures() if each.round == round_),
        rulings=tuple(ruling_in_words(books, each) for each in bulletin.ruled),
        warning=warning(books) if bulletin.offence or books.is_complete else "",
        is_over=bulletin.is_over,
        is_entrant=me in bulletin.active,
    )


def _rows(books: Books, me: int | None) -> tuple[ScoreRow, ...]:
    bulletin, rows = books.bulletin, []
    ruled = {result.winner for result in books.results.values() if result.is_ruling}
    for number, points, games, wins, _ in books.placings:
        entrant = bulletin.entrants[number]
        lent = entrant.lender and f"on {entrant.lender}'s machine"
        notes = [
            _absence(entrant),
            "ruled win" * (number in ruled),
            "bye" * (number in bulletin.byes),
        ]
        note = ", ".join(filter(None, [*notes, "bot" * entrant.is_bot, lent]))
        rows.append(ScoreRow(entrant.name, points, games, wins, number == me, note))
    return tuple(rows)


def _absence(entrant: EntrantLine) -> str:
    return "" if entrant.is_in else "dropped" if entrant.was_dropped else "left"


def _table(books: Books, fixture: Fixture) -> RoundTable:
    entrants, outcome = books.bulletin.entrants, ""
    if result := books.results.get(fixture):
        winner = "nobody" if result.winner is None else entrants[result.winner].name
        outcome = f"{winner} won" + " by a ruling" * result.is_ruling
    return RoundTable(tuple(entrants[n].name for n in books.bulletin.seating(fixture)), outcome)
