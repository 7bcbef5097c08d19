"""A link as a QR code."""

from functools import lru_cache


@lru_cache(2)
def modules(text: str) -> list[list[bool]]:
    """Rows, in which True is dark."""
    import segno

    code = segno.make(text, error="l", micro=False)
    return [[bool(dark) for dark in row] for row in code.matrix_iter(border=4)]
