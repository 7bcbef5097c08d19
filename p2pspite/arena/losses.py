"""The records of a run's worst losses, kept where one command opens them."""

from contextlib import suppress
from pathlib import Path

from p2pspite.arena.games import record_of
from p2pspite.arena.run import Run
from p2pspite.arena.tally import Loss
from p2pspite.storage import home
from p2pspite.storage.local_record import SUFFIX
from p2pspite.system import files

MOST_KEPT = 100


def keep_losses(run: Run, records: Path | None) -> dict[Loss, Path]:
    """The first bot's worst, and in pairs each other bot's very worst. `records` has them all."""
    match, tally, folder = run.match, run.tally, records or home.folder("losses")
    others = range(1, len(match.bots)) if match.is_in_pairs else ()
    losses = [*tally.losses_of(0), *(loss for bot in others for loss in tally.losses_of(bot)[:1])]
    paths = {loss: run.record_path(folder, loss.game) for loss in losses}
    if not records:
        for loss, path in paths.items():
            record_of(match, loss.game, loss.moves).write(path)
        with suppress(OSError):
            by_age = sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime)
            for old in by_age[:-MOST_KEPT]:
                files.remove(old)
    return paths
