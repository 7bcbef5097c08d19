"""Rows of text as columns that line up, whatever the width of their characters."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from p2pspite.present.parts import Grid, Line


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from prompt_toolkit.utils import get_cwidth  # slow to import

    return get_cwidth(text)


def as_columns(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """`right` numbers the columns that are set to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - _width(cell))
        return gap + cell if column in right else cell + gap

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def as_lines(parts: Iterable[Grid | Line]) -> Iterator[str]:
    """In a grid, the columns of figures are set to the right."""
    for part in parts:
        if isinstance(part, Line):
            yield part.text
        else:
            columns = enumerate(zip(*part.rows, strict=True))
            figures = [n for n, cells in columns if all(c.lstrip("-").isdecimal() for c in cells)]
            yield from ("", *as_columns([part.head, *part.rows], right=figures))
