"""The records of a run's worst losses, kept where one command opens them."""

from contextlib import suppress
from pathlib import Path

from p2pspite.arena.games import record_of
from p2pspite.arena.run import Run
from p2pspite.storage import home
from p2pspite.storage.local_record import SUFFIX
from p2pspite.system import files

MOST_KEPT = 100


def keep_losses(run: Run, records: Path | None) -> list[Path]:
    """With `records`, every game is there already."""
    match, tally, folder = run.match, run.tally, records or home.folder("losses")
    paths = [run.record_path(folder, loss.game) for loss in tally.losses]
    if not records:
        for loss, path in zip(tally.losses, paths, strict=True):
            record_of(match, loss.game, loss.moves).write(path)
        with suppress(OSError):
            by_age = sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime)
            for old in by_age[:-MOST_KEPT]:
                files.remove(old)
    return paths
