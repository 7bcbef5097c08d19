"""What this terminal can show: its colours, and its characters."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from prompt_toolkit.application.current import get_app_session
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Style

from p2pspite.console.drawing import theme
from p2pspite.console.drawing.theme import Glyphs
from p2pspite.system import terminals

_AMBIGUOUS = "─•♦…"
# Write them unseen at the start of a line, ask where the cursor is, and wipe them.
_PROBE = f"\r\x1b[8m{_AMBIGUOUS}\x1b[0m\x1b[6n\r\x1b[K"
_DEPTHS = {0: ColorDepth.DEPTH_1_BIT, 8: ColorDepth.DEPTH_4_BIT, 256: ColorDepth.DEPTH_8_BIT}


@cache
def terminal_output() -> Output:
    if terminals.accepts_vt_in_vain():
        output: Output = import_module("prompt_toolkit.output.win32").Win32Output(sys.stdout)
        return output
    return get_app_session().output


def colours(output: Output) -> tuple[ColorDepth, Style]:
    depth = ColorDepth.from_env() or _DEPTHS[terminals.colour_count()]
    if depth is ColorDepth.DEPTH_8_BIT and not speaks_vt(output):
        depth = ColorDepth.DEPTH_4_BIT
    is_few = depth is ColorDepth.DEPTH_4_BIT
    return depth, Style.from_dict(theme.EIGHT_COLOUR_STYLES if is_few else theme.STYLES)


def speaks_vt(output: Output) -> bool:
    """False where prompt_toolkit draws through the Win32 console's own calls."""
    return type(output).__name__ != "Win32Output"


@dataclass
class _Widths:
    """No setting says how wide a terminal draws a character, so it is asked, once.

    Nothing waits for the answer: a guess serves until it comes, or if it never does.
    """

    is_asked: bool = False
    cells: int | None = None  # that the probe took

    def ask(self, output: Output) -> None:
        if not self.is_asked and speaks_vt(output) and sys.stdin.isatty():
            self.is_asked = True
            output.write_raw(_PROBE)
            output.flush()

    def hear(self, report: str) -> None:
        """The report is ESC [ row ; column R. Some keys send the same, so only the first counts."""
        if self.is_asked and self.cells is None:
            self.cells = int(report[:-1].rpartition(";")[2]) - 1

    def glyphs(self, ascii_only: bool) -> Glyphs:
        narrow = len(_AMBIGUOUS)
        # Wider still, and it has taken each byte for a character.
        if ascii_only or not terminals.has_utf8() or (self.cells or 0) > 2 * narrow:
            return Glyphs.ASCII
        if terminals.may_draw_wide() if self.cells is None else self.cells > narrow:
            return Glyphs.UNAMBIGUOUS
        return Glyphs.BASIC if terminals.has_small_font() else Glyphs.ALL


WIDTHS = _Widths()
