"""A tournament's standings, and this round's tables. It fills whatever screen it is given."""

from p2pspite.common.text import listed
from p2pspite.console.drawing.canvas import Area, Canvas, Span, cells, clip
from p2pspite.present.standings import round_in_words, table_in_words, verdict
from p2pspite.session.standings import RoundTable, TournamentState
from p2pspite.session.table import ScoreRow

_COLUMN = 39
_WIDEST_COLUMN = 56
_NAME = 14


def standings_in_words(tournament: TournamentState) -> list[str]:
    rows = [
        f"{row.place}. {row.name}: {row.points} {'point' if row.points == 1 else 'points'}, "
        f"won {row.wins} of {row.games}{f' ({row.note})' if row.note else ''}"
        for row in tournament.standings
    ]
    tables = [
        f"Table {number}: {listed(list(table.names))}, {table_in_words(table)}"
        for number, table in enumerate(() if tournament.is_over else tournament.tables, 1)
    ]
    return [
        f"{tournament.title}, {round_in_words(tournament)}",
        *rows,
        *tables,
        *tournament.rulings,
        *([verdict(tournament)] if tournament.winners else []),
    ]


def draw_standings(canvas: Canvas, area: Area, tournament: TournamentState) -> int:
    """Give the row after it."""
    top, rows = area.y, list(tournament.standings)
    if tournament.join_command and not tournament.round:
        canvas.write(2, top + 1, [("To enter: ", ""), (tournament.join_command, "key")])
        top += 2
    room, most = area.y + area.height - top - 1, max(1, area.width // _COLUMN)
    if len(rows) > room * most:  # the last that fits gives way to this player's own
        own = [each for each in rows[room * most :] if each.you]
        rows = rows[: room * most - len(own)] + own
    columns = max(1, -(-len(rows) // room))
    height = -(-len(rows) // columns)
    tables = tournament.tables if columns < most and not tournament.is_over else ()
    width = min(_WIDEST_COLUMN, area.width // (columns + bool(tables)))
    tallest = min(room, max(height, len(tables)))
    pitch = 2 if 2 * tallest + 1 < room else 1
    left = (area.width - width * (columns + bool(tables))) // 2 + 1
    top += pitch - 1
    name_width = min(_NAME + width - _COLUMN, max([0, *(cells(row.name) for row in rows)]) + 1)
    for column in range(columns):
        x = left + column * width
        canvas.put(x, top, f"{'':<{name_width + 3}}Points   Won", "faint")
        for y, row in enumerate(rows[column * height :][:height], 1):
            spans = _row(row, name_width, tournament, has_tables=bool(tables))
            canvas.write(x, top + y * pitch, spans, width - 1)
    if tables:
        canvas.put(
            x := left + columns * width, top, round_in_words(tournament).capitalize(), "faint"
        )
        for y, table in enumerate(tables[:room], 1):
            canvas.write(x, top + y * pitch, _table(y, table, width - 2), width - 2)
    return min(area.y + area.height, top + tallest * pitch + 2)


def _row(
    row: ScoreRow, name_width: int, tournament: TournamentState, *, has_tables: bool
) -> list[Span]:
    name = clip(row.name, name_width)
    style = "turn" if row.name in tournament.winners else "key" if row.you else "strong"
    playing = [
        f"table {number}"
        for number, table in enumerate(() if has_tables else tournament.tables, 1)
        if row.name in table.names and not table.outcome
    ]
    return [
        (f"{row.place:>2} ", "faint"),
        (name, style),
        (f"{'':<{name_width - cells(name)}}{row.points:>6}", "strong"),
        (f"{f'{row.wins}/{row.games}':>6} ", ""),
        (", ".join(filter(None, ["you" if row.you else "", *playing, row.note])), "faint"),
    ]


def _table(number: int, table: RoundTable, width: int) -> list[Span]:
    outcome = f": {table_in_words(table)}" if table.outcome or table.waits_for else ""
    names = clip(" v ".join(table.names), max(width - cells(outcome) - 3, width // 3))
    return [
        (f"{number:>2} ", "key"),
        (names, "faint" if table.outcome else "strong"),
        (outcome, ""),
    ]
