"""What differs when mypyc has compiled the rules core."""

from typing import TYPE_CHECKING

__all__ = ["is_compiled", "mypyc_attr"]

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**hints):
        return lambda cls: cls


def is_compiled() -> bool:
    from p2pspite.rules import game

    return not game.__file__.endswith(".py")
