"""The starter's side of a confined process: its scratch folder, and the watch on its limits."""

import os
import re
import select
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import time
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


class Cell:
    """Starts a helper that is to shut itself in with `walls`, and keeps it within its limits."""

    def __init__(self, module: str, folder: str | None, megabytes: int) -> None:
        self._megabytes = megabytes
        self._listener: int | None = None
        self._lines: tuple[socket.socket, ...] = ()
        self.is_paused = False
        with ExitStack() as held:
            self._folder = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
            held.callback(shutil.rmtree, self._folder, ignore_errors=True)
            self.scratch = self._folder / "scratch"
            self.scratch.mkdir()
            (self._folder / "bait").touch()
            if sys.platform == "linux":
                self._lines = tuple(map(held.enter_context, socket.socketpair()))
            warden = GroupWarden(self._folder) if self._lines else new_warden()
            held.enter_context(closing(warden))
            kept = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
            environment = {"PYTHONUSERBASE": site.getuserbase(), **_ONE_THREAD, **kept}
            shared = [line.fileno() for line in self._lines[1:]]
            self.process: subprocess.Popen[bytes] = start_helper(
                module, folder, warden.mark, environment=environment, descriptors=shared
            )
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

        return walls._replace(call_filter=call_filter(), line=self._lines[1].fileno())

    def watch_for(self, seconds: float) -> str:
        """Let it fork within its limits for that long. Gives any limit that it has passed."""
        if sys.platform == "linux":
            if excess := self._answer_forks(time.monotonic() + seconds):
                return excess
        else:
            time.sleep(seconds)
        return "" if self.is_paused else self.excess()

    def excess(self, starting: int = 0) -> str:
        group = usage.group_of(self.process.pid)
        if len(group) + starting > MAX_PROCESSES:
            return f"started more than {MAX_PROCESSES} processes (--trust lifts the limit)"
        if sum(each.threads for each in group) + starting > MAX_THREADS:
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

    def stop_watching(self) -> None:
        """For the thread that calls `watch_for`."""
        if self._listener is not None:
            os.close(self._listener)

    if sys.platform == "linux":

        def _answer_forks(self, until: float) -> str:
            from p2pspite.system.confinement.call_filter import let_it_fork

            while (left := until - time.monotonic()) > 0:
                waiting = select.poll()
                with suppress(ValueError):  # it has been closed
                    waiting.register(self._listener or self._lines[0], select.POLLIN)
                if not (ready := waiting.poll(1000 * left)):
                    break
                if not ready[0][1] & select.POLLIN:  # nobody is left to ask
                    time.sleep(left)
                elif self._listener is None:
                    with suppress(OSError, ValueError):
                        (self._listener,) = socket.recv_fds(self._lines[0], 1, 1)[1]
                        os.set_inheritable(self._listener, False)
                elif excess := self.excess(starting=1):
                    return excess
                else:
                    let_it_fork(self._listener)
            return ""
