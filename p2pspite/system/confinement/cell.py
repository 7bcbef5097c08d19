"""The starter's side of a confined process: its scratch folder, and the watch on its limits."""

import os
import re
import shutil
import signal
import site
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from p2pspite.system.confinement import usage
from p2pspite.system.confinement.walls import (
    MAX_DISK,
    MAX_FILES,
    MAX_PROCESSES,
    MAX_THREADS,
    Walls,
)
from p2pspite.system.processes import start_helper
from p2pspite.system.warden import GroupWarden, new_warden

PREFIX = "p2pspite-"
"""No confined process sees a temporary folder whose name starts so, but for its own."""

# The rest of the environment may hold passwords and tokens.
_PASSED_ON = re.compile(
    r"PATH|PATHEXT|LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|USERNAME|SYSTEMROOT|COMSPEC|WINDIR|APPDATA"
    r"|PYTHON\w+|PYENV_\w+|VIRTUAL_ENV|_PYI_\w+|__PYVENV_LAUNCHER__|(DY)?LD_LIBRARY_PATH"
    r"|NODE_PATH|JAVA_HOME|CLASSPATH|\w+_NUM_THREADS"
)
# Left alone, these libraries take threads and memory for every core.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    # An empty element is mostly an accident, and would make the current folder readable.
    folders = filter(None, kept.get("PYTHONPATH", "").split(os.pathsep))
    kept["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in folders)
    return {"PYTHONUSERBASE": site.getuserbase(), **_ONE_THREAD, **kept}


class Cell:
    """Starts a helper that is to shut itself in with `walls`, and keeps it within its limits."""

    def __init__(self, module: str, megabytes: int) -> None:
        self._megabytes = megabytes
        self.is_paused = False
        with ExitStack() as held:
            self._folder = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
            held.callback(shutil.rmtree, self._folder, ignore_errors=True)
            self.scratch = self._folder / "scratch"
            self.scratch.mkdir()
            (self._folder / "bait").touch()
            warden = GroupWarden(self._folder) if sys.platform == "linux" else new_warden()
            held.enter_context(closing(warden))
            # In the bot's folder, a relative path in some variable could load its code too soon.
            start = str(self.scratch)
            self.process = start_helper(module, start, warden.mark, environment=_environment())
            warden.watch(self.process.pid)
            self._held = held.pop_all()

    def walls(
        self, readable: Sequence[Path], hidden: Sequence[Path], unread: Sequence[Path]
    ) -> Walls:
        hidden = [*hidden, self._folder.with_name(f"{PREFIX}*")]
        walls = Walls(
            readable, hidden, unread, self._megabytes, self.scratch, self._folder / "bait"
        )
        if sys.platform != "linux":
            return walls
        from p2pspite.system.confinement.call_filter import call_filter

        return walls._replace(call_filter=call_filter())

    def excess(self) -> str:
        """Any limit that it has passed, in words that follow its name."""
        group = usage.group_of(self.process.pid)
        if len(group) > MAX_PROCESSES:
            return f"started more than {MAX_PROCESSES} processes (--trust lifts the limit)"
        if sum(each.threads for each in group) > MAX_THREADS:
            return f"started more than {MAX_THREADS} threads (--trust lifts the limit)"
        if sum(each.memory for each in group) > self._megabytes << 20:
            return f"used more than {self._megabytes} MB (--memory MB allows more)"
        if usage.is_full(self.scratch, group):
            return f"wrote more than {MAX_DISK} MB or {MAX_FILES} files (--trust lifts the limit)"
        return ""

    def pause(self, is_paused: bool) -> None:
        """Stop all its processes, or let them go on."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGSTOP if is_paused else signal.SIGCONT)
            self.is_paused = is_paused

    def close(self) -> None:
        """End all its processes, and remove what they wrote."""
        self._held.close()
