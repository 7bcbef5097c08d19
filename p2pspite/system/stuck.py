"""Having a helper process write down where it is stuck."""

import faulthandler
import os
import signal
import sys


def be_ready_to_show(log: int) -> None:
    """In the helper, once."""
    faulthandler.enable(log)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR2, log, chain=True)


def show_after(seconds: float, log: int) -> None:
    """In the helper, before each job. Only Windows needs a timer, which costs a thread a job."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, file=log)


def ask_to_show(pid: int) -> None:
    """The helper then ends, unless it has taken that signal for itself."""
    if sys.platform != "win32":
        os.kill(pid, signal.SIGUSR2)
