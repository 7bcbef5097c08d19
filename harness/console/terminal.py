"""Runs the real program in a pseudo-terminal, and reads its screen with pyte.

with Terminal(home, "play", "--seed", "1") as terminal:
    terminal.wait_for("Your turn")
    terminal.type("store 9 s1")
"""

import os
import re
import select
import signal
import struct
import subprocess
import sys
import time
import unicodedata
from contextlib import suppress
from pathlib import Path

import pyte
import pytest

fcntl = pytest.importorskip("fcntl", reason="pseudo-terminals need POSIX")
termios = pytest.importorskip("termios", reason="pseudo-terminals need POSIX")

PATIENCE = 90
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
HOME, END, PAGE_UP, PAGE_DOWN = "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[6~"
ENTER, ESCAPE, TAB, CTRL_C = "\r", "\x1b", "\t", "\x03"

_ROOT = Path(__file__).parents[2]
_OPEN = {}
_FRAME_ENDS = b"\x1b[?25h"


def _take_terminal():
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class WideScreen(pyte.Screen):
    """Draws characters of ambiguous width in two cells, as East Asian terminals do."""

    def draw(self, data):
        for character in data:
            super().draw(character)
            if unicodedata.east_asian_width(character) == "A":
                super().draw(" ")


class Terminal:
    answers = True  # when it is asked where its cursor is

    def __init__(self, home, *arguments, size=(80, 24), env=None, program=None, screen=pyte.Screen):
        self.screen = screen(*size)
        self.screen.write_process_input = self._answer
        self.output = b""
        self.heard_at = 0.0  # by time.perf_counter(), when output last came
        self._stream = pyte.ByteStream(self.screen)
        self._master, self._slave = os.openpty()
        self._set_size(*size)
        self._modes = termios.tcgetattr(self._slave)
        of_this_terminal = ("LC_", "NO_COLOR", "COLORTERM")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(of_this_terminal)}
        ours = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "LOGNAME": "Ann"}
        self.process = subprocess.Popen(
            [*(program or [sys.executable, "-m", "p2pspite"]), *map(str, arguments)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            cwd=_ROOT,
            env=inherited | ours | {"P2PSPITE_HOME": str(home)} | (env or {}),
            preexec_fn=_take_terminal,
        )

    def __enter__(self):
        _OPEN[self._master] = self
        return self

    def __exit__(self, *_):
        del _OPEN[self._master]
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    @property
    def lines(self):
        return self.screen.display

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def transcript(self):
        """All that was ever written, for plain mode."""
        return self.output.decode(errors="replace").replace("\r", "")

    @property
    def is_restored(self):
        left = b"\x1b[?1049h" not in self.output.rpartition(b"\x1b[?1049l")[2]
        no_mouse = b"\x1b[?1000h" not in self.output.rpartition(b"\x1b[?1000l")[2]
        return left and no_mouse and termios.tcgetattr(self._slave) == self._modes

    @property
    def _is_mid_frame(self):
        """The cursor is hidden while a frame is drawn."""
        return b"\x1b[?25l" in self.output[-65536:].rpartition(_FRAME_ENDS)[2]

    def read(self, timeout=0.05):
        """Take in what every open terminal has written, as a full one would stop its program."""
        ready = select.select(list(_OPEN), [], [], timeout)[0]
        heard = [_OPEN[master] for master in ready if _OPEN[master]._take_in()]
        return self in heard

    def _take_in(self):
        with suppress(OSError):
            data = os.read(self._master, 65536)
            self.heard_at = time.perf_counter()
            self.output += data
            self._stream.feed(data)
            return bool(data)
        return False

    def until(self, condition, what="the condition"):
        """Wait for a whole frame on which `condition()` is true, and give its value."""
        deadline = time.monotonic() + PATIENCE
        while self._is_mid_frame or not (value := condition()):
            has_ended = self.process.poll() is not None
            if (not self.read() and has_ended) or time.monotonic() > deadline:
                raise AssertionError(f"Never saw {what}. The screen:\n{self.text}")
        return value

    def wait_for(self, text):
        self.until(lambda: text in self.text, repr(text))

    def wait_while(self, text):
        self.until(lambda: text not in self.text, f"{text!r} go")

    def match(self, pattern):
        return self.until(lambda: re.search(pattern, self.text), repr(pattern))

    def wait_for_line(self, text, after=0):
        """In plain mode, wait for text past a point of the transcript. Give the point after it."""
        wrapped = re.compile(r"\s".join(map(re.escape, text.split(" "))))
        return self.until(lambda: wrapped.search(self.transcript, after), repr(text)).end()

    def press(self, *keys):
        os.write(self._master, "".join(keys).encode())

    def _answer(self, report):
        if self.answers:
            with suppress(OSError):
                self.press(report)

    def type(self, line):
        self.press(line, ENTER)

    def find(self, text, last=False):
        """The column and row of some text, in cells."""
        rows = [y for y, line in enumerate(self.lines) if text in line]
        y = rows[-1 if last else 0]
        cells = [self.screen.buffer[y][x].data for x in range(self.screen.columns)]
        x = next(x for x in range(len(cells)) if cells[x] and "".join(cells[x:]).startswith(text))
        return x, y

    def click(self, x, y):
        self.press(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def stop_and_continue(self):
        """As a shell does: while the program is stopped, it resets the terminal and writes."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        termios.tcsetattr(self._slave, termios.TCSANOW, self._modes)
        os.write(self._slave, b"\x1b[2J[1]+ Stopped")
        self.wait_for("Stopped")
        self.process.send_signal(signal.SIGCONT)
        self.wait_while("Stopped")

    def hang_up(self):
        with Path(os.devnull).open() as nowhere:
            os.dup2(nowhere.fileno(), self._master)

    def exit_status(self):
        deadline = time.monotonic() + PATIENCE
        while self.read() or self.process.poll() is None:
            assert time.monotonic() < deadline, f"It never ended. The screen:\n{self.text}"
        while self.read(0):
            pass
        return self.process.returncode
