"""Spite & Malice between machines on a LAN, with no server.

The names here are the public API. They load on first use, so that the command starts quickly.
"""

__version__ = "1.0.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from p2pspite.bots.api import Bot, hookimpl
    from p2pspite.rules import (
        Card,
        Event,
        Game,
        IllegalMove,
        Kind,
        MalformedMove,
        Move,
        View,
        Zone,
        load_rules,
    )

__all__ = [
    "Bot",
    "Card",
    "Event",
    "Game",
    "IllegalMove",
    "Kind",
    "MalformedMove",
    "Move",
    "View",
    "Zone",
    "hookimpl",
    "load_rules",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'p2pspite' has no attribute {name!r}")
        from importlib import import_module

        home = "bots.api" if name in ("Bot", "hookimpl") else "rules"
        return getattr(import_module(f"p2pspite.{home}"), name)
