"""The page's files, and the headers that confine them. Nothing else is ever served."""

from functools import cache
from pathlib import Path

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)


@cache
def assets() -> dict[str, tuple[str, bytes]]:
    """By the path in a request, which is only ever looked up here: a type, and the contents."""
    files = (Path(__file__).parent / "static").iterdir()
    found = {f"/{p.name}": (_TYPES[p.suffix], p.read_bytes()) for p in files if p.suffix in _TYPES}
    return found | {"/": found["/index.html"], "/ping": ("text/plain", b"")}


def headers(host: str, kind: str, size: int) -> dict[str, str]:
    return {
        "Content-Type": kind,
        "Content-Length": str(size),
        "Content-Security-Policy": _POLICY.format(host=host),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
        "Connection": "close",
    }
