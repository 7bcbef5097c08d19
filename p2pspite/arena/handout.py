"""Results to hand out: a folder that opens from disk, or from any static host."""

import csv
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from p2pspite import __version__
from p2pspite.arena import handout_pages, report
from p2pspite.arena.checkpoint import digest
from p2pspite.arena.code import own_digest
from p2pspite.arena.games import record_of
from p2pspite.arena.match import Match
from p2pspite.arena.progress_bar import progress_bar
from p2pspite.arena.tally import Loss, Tally
from p2pspite.arena.workers import worker_pool
from p2pspite.common.errors import UsageError
from p2pspite.common.text import clean
from p2pspite.storage.home import write_whole, writing
from p2pspite.storage.local_record import SUFFIX
from p2pspite.web.replay_file import replay_assets, write_replay

_MARK = "p2pspite-results.txt"
_ABOUT = b"p2pspite writes this folder, and replaces what is in it. Open index.html.\n"
_FORMULA = re.compile(r"(^|(?<=;))(?=[\s\"]*[-=+@\uff1d\uff0b\uff0d\uff20])")
_FOLDERS = ("entries", "replays")
_WRITTEN = ("index.html", "standings.csv", "assets", *_FOLDERS)
_COLUMNS = ("rank", "name", "games", "wins", "faults", "elo", "elo_error", "win_rate", "margin")


def is_handout(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _MARK).is_file()
    return False


def check_folder(out: Path) -> None:
    """Before any game is played: nothing of the user's may be overwritten."""
    with writing(out):
        if not is_handout(out) and any((out / n).exists() for n in _WRITTEN):
            raise UsageError(f"{clean(str(out))} has other files in it. Give --out a new folder.")
        # A stranger's entry may have been made to look like this folder.
        if link := next(filter(Path.is_symlink, [out, *out.glob("*"), *out.glob("*/*")]), None):
            raise UsageError(f"{clean(str(link))} is a link. Give --out a new folder.")
    if out.exists() and not out.is_dir():
        raise UsageError(f"{clean(str(out))} is a file. Give --out a folder.")


def publish(
    match: Match, tally: Tally, out: Path, title: str, jobs: int, set_aside: Mapping[str, str] = {}
) -> Path:
    """Gives the page to open. No file has the seed, from which every deal would follow."""
    write_whole(out / _MARK, _ABOUT)
    rows, replays = report.ranking(match, tally), _write_replays(match, tally, out, jobs)
    files = {f"assets/{name}": data for name, data in replay_assets().items()}
    files["assets/results.css"] = Path(__file__).with_name("results.css").read_bytes()
    for row in rows:
        bot = match.bots[row["index"]]
        row["page"] = _page_name(match, row["index"])
        row["is_yardstick"] = bool(match.pairs) and not bot.confinement.is_sealed
    for row in rows:
        page = handout_pages.entry_page(match, tally, row, rows, replays)
        files[f"entries/{row['page']}"] = page
    files["standings.csv"] = _csv(rows)
    files["index.html"] = handout_pages.index_page(match, tally, rows, title, set_aside)
    for name, data in files.items():
        write_whole(out / name, data)
    current = {*(Path(name).stem for name in files), *replays.values()}
    with suppress(OSError):
        for old in [file for name in _FOLDERS for file in (out / name).glob("*")]:
            if old.suffix in (".html", SUFFIX) and old.stem not in current:
                old.unlink()
    return out / "index.html"


def _page_name(match: Match, bot: int) -> str:
    """It stays the same as other entries come and go, so a link that was sent stays right."""
    names = [each.name for each in match.bots]
    return f"{digest([names[bot], names[:bot].count(names[bot])])[:12]}.html"


def _write_replays(match: Match, tally: Tally, out: Path, jobs: int) -> dict[Loss, str]:
    """Gives each one's name. A review is slow, so one that an earlier run has written stays."""
    names, due = {}, []
    for loss in tally.losses:
        record, seat = (
            record_of(match, loss.game, loss.moves),
            match.seating(loss.game).index(loss.bot),
        )
        same = [__version__, own_digest(), record.rules.to_dict(), record.names, record.seed]
        same.append(loss.moves)
        names[loss] = digest([*same, seat, _page_name(match, loss.bot)])[:16]
        path = out / "replays" / f"{names[loss]}{SUFFIX}"
        if not (path.exists() and path.with_suffix(".html").exists()):
            record.write(path)
            due.append((path, seat, f"../entries/{_page_name(match, loss.bot)}"))
    with worker_pool(jobs) as submit, progress_bar(len(due), 0, "reviews") as show:
        for review in [submit(write_replay, *each) for each in due]:
            review.result()
            show(1)
    return names


def _csv(rows: list[dict[str, Any]]) -> bytes:
    """With a BOM, or a spreadsheet garbles accents."""
    columns = [name for name in _COLUMNS if name in rows[0]]
    writer = csv.writer(text := io.StringIO())
    writer.writerows([columns, *([_cell(row[name]) for name in columns] for row in rows)])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: object) -> object:
    """A spreadsheet would take some names for formulas, and some split a line at a semicolon."""
    if isinstance(value, str):
        return _FORMULA.sub("'", value)
    return round(value, 3) if isinstance(value, float) else value
