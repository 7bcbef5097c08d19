"""Play a real game in a pseudo-terminal, and draw its screen as docs/table.svg.

Run it with `uv run --group dev python -m scripts.screenshot`. It needs the development tools.
"""

import re
import tempfile
from html import escape
from itertools import groupby
from pathlib import Path

from harness.console.terminal import ENTER, Terminal

ROOT = Path(__file__).parents[1]
GAME = ("play", "--bot", "easy", "--bot", "easy", "--seed", "21", "--pace", "0")
WIDTH, HEIGHT, MARGIN = 10, 20, 14
PAPER, INK = "#14171c", "#e4e4e4"
FONTS = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"

# Frames are drawn as lines, since fonts leave gaps between rows. Each is a path within its cell.
FRAMES = {
    "─": "m0 10h10",
    "│": "m5 0v20",
    "╭": "m10 10q-5 0-5 5v5",
    "╮": "m0 10q5 0 5 5v5",
    "╰": "m10 10q-5 0-5-5v-5",
    "╯": "m0 10q5 0 5-5v-5",
    "═": "m0 8.5h10m-10 3h10",
    "║": "m3.5 0v20m3-20v20",
    "╔": "m10 8.5h-6.5v11.5m3 0v-8.5h3.5",
    "╗": "m0 8.5h6.5v11.5m-3 0v-8.5h-3.5",
    "╚": "m10 11.5h-6.5v-11.5m3 0v8.5h3.5",
    "╝": "m0 11.5h6.5v-11.5m-3 0v8.5h-3.5",
}


def is_worth_showing(text: str) -> bool:
    """A busy table, a Spite in hand, and a choice to make."""
    has_a_choice = "a marked card" in text and "Esc goes back" not in text
    return has_a_choice and " ★ " in text and "Also a Wild" in text and text.count("needs") > 3


def play(terminal: Terminal) -> None:
    """Take the console's first suggestion each time, until the table is worth showing."""
    while terminal.match(r"Your (turn|\w+)[:.]|Score:")[0] != "Score:":
        if is_worth_showing(terminal.text):
            return
        before = terminal.text
        terminal.press(ENTER)
        terminal.until(lambda before=before: terminal.text != before)
    raise SystemExit("The game ended with no table worth showing. Choose another seed.")


def draw(terminal: Terminal) -> str:
    screen = terminal.screen
    width, height = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="{FONTS}" font-size="16" role="img">',
        "<title>A game of Spite &amp; Malice against two bots, in a terminal</title>",
        f'<rect width="{width}" height="{height}" rx="10" fill="{PAPER}"/>',
    ]
    for row in range(screen.lines):
        cells = [(column, screen.buffer[row][column]) for column in range(screen.columns)]
        for look, run in groupby(cells, key=lambda cell: cell[1]._replace(data="")):
            parts += draw_run(row, [(column, cell.data) for column, cell in run], look)
    return "\n".join([*parts, "</svg>\n"])


def draw_run(row: int, cells: list[tuple[int, str]], look) -> list[str]:
    colour = f"#{look.fg}" if re.fullmatch("[0-9a-f]{6}", look.fg) else INK
    y, placed = MARGIN + row * HEIGHT, [(MARGIN + column * WIDTH, text) for column, text in cells]
    parts = []
    if look.reverse:
        size = f'width="{len(cells) * WIDTH}" height="{HEIGHT}"'
        parts.append(f'<rect x="{placed[0][0]}" y="{y}" {size} fill="{colour}"/>')
        colour = PAPER
    if path := "".join(f"M{x} {y}{FRAMES[text]}" for x, text in placed if text in FRAMES):
        parts.append(f'<path d="{path}" fill="none" stroke="{colour}"/>')
    if letters := [(x, text) for x, text in placed if text not in FRAMES and text != " "]:
        columns = " ".join(str(x) for x, _ in letters)
        weight = ' font-weight="bold"' * look.bold
        words = escape("".join(text for _, text in letters))
        parts.append(f'<text x="{columns}" y="{y + 15}" fill="{colour}"{weight}>{words}</text>')
    return parts


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "settings.toml").write_text('nickname = "Player"\nauto_forced = false\n')
        with Terminal(home, *GAME) as terminal:
            play(terminal)
            (ROOT / "docs" / "table.svg").write_text(draw(terminal), encoding="utf-8")
            print(terminal.text)


if __name__ == "__main__":
    main()
