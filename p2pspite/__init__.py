"""Spite & Malice between machines on a LAN, with no server.

The names here are the public API. They load on first use, so that the command starts quickly.
"""

__version__ = "1.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from p2pspite.arena.from_python import run_arena
    from p2pspite.bots.api import Bot, hookimpl
    from p2pspite.bots.makers import load_bot
    from p2pspite.review.recorded import read_record
    from p2pspite.rules import (
        Card,
        Event,
        EventKind,
        Game,
        IllegalMove,
        Kind,
        MalformedMove,
        Move,
        Phase,
        Player,
        View,
        Zone,
        load_rules,
    )
    from p2pspite.rules.position import position

__all__ = [
    "Bot",
    "Card",
    "Event",
    "EventKind",
    "Game",
    "IllegalMove",
    "Kind",
    "MalformedMove",
    "Move",
    "Phase",
    "Player",
    "View",
    "Zone",
    "hookimpl",
    "load_bot",
    "load_rules",
    "position",
    "read_record",
    "run_arena",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'p2pspite' has no attribute {name!r}")
        from importlib import import_module

        homes = {
            "Bot": "bots.api",
            "hookimpl": "bots.api",
            "position": "rules.position",
            "load_bot": "bots.makers",
            "read_record": "review.recorded",
            "run_arena": "arena.from_python",
        }
        return getattr(import_module(f"p2pspite.{homes.get(name, 'rules')}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *globals()]
