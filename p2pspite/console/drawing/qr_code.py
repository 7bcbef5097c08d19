"""A QR code in half blocks, two modules to a cell."""

from itertools import zip_longest

from p2pspite.web.qr import modules


def qr_rows(text: str) -> list[str]:
    """The ink is the light part, as most terminals are dark. The `qr` style makes sure of that."""
    rows = modules(text)
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=[False] * len(rows))
    return [
        "".join("█▄▀ "[up + 2 * down] for up, down in zip(*pair, strict=True)) for pair in pairs
    ]
