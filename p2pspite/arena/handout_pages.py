"""The pages of results. They have no script, and text gets into them only through `_tag`."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from p2pspite.arena import report
from p2pspite.arena.intervals import totals
from p2pspite.arena.match import Match
from p2pspite.arena.tally import Loss, Tally
from p2pspite.common.text import clean, count

Row = dict[str, Any]  # of `report.ranking`, with its `page` and whether it `is_yardstick`

_POLICY = "default-src 'none'; style-src 'self' file:; img-src 'self' file:"
_FOLDER_IN_A_TRACEBACK = re.compile(r"""(?<=["'( ])(\w:)?[/\\][^"'()\n]*[/\\]""")


class _Markup(str):
    """What is HTML already."""


def _tag(name: str, *children: str | Iterable[str], **attributes: object) -> _Markup:
    parts = (part for each in children for part in ([each] if isinstance(each, str) else each))
    inner = "".join(part if isinstance(part, _Markup) else html.escape(part) for part in parts)
    pairs = (
        (key.strip("_").replace("_", "-"), html.escape(str(v))) for key, v in attributes.items()
    )
    opening = "".join(f' {key}="{value}"' for key, value in pairs)
    return _Markup(f"<{name}{opening}>" + ("" if name in ("meta", "link") else f"{inner}</{name}>"))


def index_page(
    match: Match, tally: Tally, rows: list[Row], title: str, set_aside: Mapping[str, str]
) -> bytes:
    how = f"{count(tally.games, 'game')} under the {match.rules.name} rules."
    how += " Every pair played the same deals, from both seats." if match.pairs else ""
    cautions = [_tag("p", words, class_="warning") for words in report.cautions(match, tally)]
    parts = [_panel("Standings", _tag("p", how), cautions, *_standings(rows))]
    if match.seats == 2:
        about = "The share of the points that each row took from each column. A draw is half."
        parts.append(_panel("Cross table", _tag("p", about), _cross_table(tally, rows)))
    if set_aside:
        reasons = (_tag("p", _tag("b", name), f": {why}") for name, why in set_aside.items())
        parts.append(_panel("Set aside", reasons))
    return _page(
        f"Spite & Malice: {title}", "", _tag("a", "standings.csv", href="standings.csv"), parts
    )


def entry_page(
    match: Match, tally: Tally, row: Row, rows: list[Row], replays: Mapping[Loss, str]
) -> bytes:
    bot = row["index"]
    result = f"Place {row['rank']} of {len(rows)}, with {count(row['wins'], 'win')} in "
    result += (
        f"{count(row['games'], 'game')}. It took {1000 * row['seconds_per_move']:.2f} ms a move."
    )
    parts = [
        _panel("Result", _tag("p", result)),
        _panel("Faults", _faults(tally, bot)),
        _panel("Worst losses", _losses(match, tally.losses_of(bot), replays)),
    ]
    if match.seats == 2:
        parts.append(_panel("Against each rival", _rivals(tally, bot, rows)))
    return _page(row["name"], "../", _tag("a", "Standings", href="../index.html"), parts)


def _standings(rows: list[Row]) -> Iterator[_Markup]:
    has_elo = "elo" in rows[0]
    spans = [
        (r["elo"] - r["elo_error"], r["elo"], r["elo"] + r["elo_error"])
        if has_elo
        else (r["interval"][0], r["win_rate"], r["interval"][1])
        for r in rows
    ]
    least, most = min(span[0] for span in spans), max(span[2] for span in spans)
    cells = []
    for row, span in zip(rows, spans, strict=True):
        low, mean, high = (f"{3 + 94 * (x - least) / (most - least or 1):.1f}%" for x in span)
        line, dot = _tag("line", x1=low, x2=high, y1=8, y2=8), _tag("circle", cx=mean, cy=8, r=5)
        figure = f"{span[1]:.0%} ({span[0]:.0%} to {span[2]:.0%})"
        figure = f"{row['elo']:+.0f} ± {row['elo_error']:.0f}" if has_elo else figure
        bar = _tag("span", figure, _tag("svg", line, dot, aria_hidden="true"), class_="rated")
        won = f"{row['wins']}/{row['games']}"
        cells.append([str(row["rank"]), _link(row, "entries/"), won, str(row["faults"]), bar])
    yield _table(["#", "Entry", "Won", "Faults", "Elo" if has_elo else "Win rate"], cells)
    about = "A bar is a 95% interval. Where two overlap much, more games could swap those entries."
    if has_elo:
        about = (
            f"Elo is strength: 0 is the mean, and a lead of 200 wins three games in four. {about}"
        )
    yield _tag("p", f"{about} A fault loses its game.", class_="faint")


def _cross_table(tally: Tally, rows: list[Row]) -> _Markup:
    shares, lines = report.cross_table(len(rows), tally), []
    for place, row in enumerate(rows, 1):
        own = (shares[row["index"]][other["index"]] for other in rows)
        cells = (
            "" if s is None else _tag("span", f"{s:.0%}", class_=f"share-{round(4 * s)}")
            for s in own
        )
        lines.append([str(place), _link(row, "entries/"), *cells])
    return _table(["", "Entry", *map(str, range(1, len(rows) + 1))], lines, "cross")


def _rivals(tally: Tally, bot: int, rows: list[Row]) -> _Markup:
    pairs, lines = tally.pairs(), []
    for row in rows:
        if scores := pairs.get((min(bot, other := row["index"]), max(bot, other))):
            points, games = totals(scores)
            lines.append(
                [_link(row, ""), f"{points if bot < other else games - points:g} of {games}"]
            )
    return _table(["Rival", "Points"], lines)


def _faults(tally: Tally, bot: int) -> Iterator[_Markup]:
    own = tally.bots[bot]
    for summary, (times, detail) in own.kinds.items():
        yield _tag("p", f"In {count(times, 'game')} it {_FOLDER_IN_A_TRACEBACK.sub('', summary)}")
        lines = _FOLDER_IN_A_TRACEBACK.sub("", detail).splitlines()
        indented = (" " * min(len(line) - len(line.lstrip()), 200) + clean(line) for line in lines)
        if shown := "\n".join(indented).strip():
            yield _tag("pre", shown, tabindex=0)
    if others := own.faults - sum(times for times, _ in own.kinds.values()):
        yield _tag("p", f"It had {count(others, 'other fault')}.")
    if not own.faults:
        yield _tag("p", "None.")


def _losses(match: Match, losses: list[Loss], replays: Mapping[Loss, str]) -> Iterator[_Markup]:
    for loss in losses:
        rivals = [match.bots[bot].name for bot in match.seating(loss.game) if bot != loss.bot]
        words = f"By {report.cards_behind(match, loss)}, against {', '.join(rivals)}: "
        path = f"../replays/{replays[loss]}"
        watch = _tag("a", "replay it", href=f"{path}.html")
        yield _tag(
            "p",
            words,
            watch,
            ", or get its ",
            _tag("a", "record", href=f"{path}.spite"),
            " for ",
            _tag("code", "p2pspite review"),
            ".",
        )
    if not losses:
        yield _tag("p", "None to show. A game that was lost by a fault has no replay.")


def _link(row: Row, folder: str) -> _Markup:
    note = _tag("small", " (yardstick)") if row["is_yardstick"] else ""
    return _tag("a", _tag("bdi", row["name"]), note, href=folder + row["page"])


def _table(head: list[str], lines: list[list[str]], look: str = "") -> _Markup:
    top = _tag("thead", _tag("tr", (_tag("th", each, scope="col") for each in head)))
    body = _tag("tbody", (_tag("tr", (_tag("td", cell) for cell in line)) for line in lines))
    return _tag("div", _tag("table", top, body, class_=look), class_="scrolling", tabindex=0)


def _panel(title: str, *children: str | Iterable[str]) -> _Markup:
    return _tag("section", _tag("h2", title), *children, class_="panel")


def _page(title: str, root: str, link: _Markup, parts: list[_Markup]) -> bytes:
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("meta", _name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", title),
        _tag("link", rel="icon", href=f"{root}assets/icon.svg"),
        (_tag("link", rel="stylesheet", href=f"{root}assets/{n}.css") for n in ("page", "results")),
    )
    top = _tag("header", _tag("h1", title), link)
    body = _tag("body", top, _tag("main", parts), class_="results")
    return f"<!doctype html>{_tag('html', head, body, lang='en')}".encode(errors="replace")
