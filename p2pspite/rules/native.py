"""The one hint that mypyc needs when it compiles the rules core. It does nothing otherwise."""

from typing import TYPE_CHECKING

__all__ = ["mypyc_attr"]

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**hints):
        return lambda cls: cls
