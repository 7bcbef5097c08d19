"""The program that a plugin runs in. It is a fresh interpreter, and is given no keys."""

import faulthandler
import json
import os
import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from p2pspite.bots.faults import Fault, FaultKind
from p2pspite.bots.hook import bot_classes, import_plugin, listeners
from p2pspite.bots.plugins import BadPlugin, Plugin
from p2pspite.bots.runner import DirectRunner
from p2pspite.rules import Event, View


class _Requests:
    """Each method answers the request of the same name."""

    _runner: DirectRunner

    def offers(self, plugin: Plugin) -> dict[str, bool]:
        return listeners(plugin)

    def code(self, plugin: Plugin) -> list[str]:
        """The plugin's own file or package, then whatever it imported from beside that."""
        before = set(sys.modules)
        import_plugin(plugin)
        if plugin.root is None:
            return [str(_place(plugin.target.replace(":", ".").partition(".")[0]))]
        places = [_place(name) for name in sorted(set(sys.modules) - before) if "." not in name]
        return [str(place) for place in places if place.parent == plugin.root]

    def start(self, plugin: Plugin, name: str, seed: int) -> None:
        self._runner = DirectRunner(bot_classes(plugin)[name])
        self._runner.start(seed)

    def tell(self, events: Sequence[Event]) -> None:
        self._runner.tell(events)

    def ask(self, events: Sequence[Event], view: View) -> tuple[str, float]:
        return str(self._runner.ask(events, view)), self._runner.seconds


def _place(name: str) -> Path:
    """The folder of a package, or the file of a module."""
    known = getattr(sys.modules[name], "__dict__", {})
    return Path(next(iter(known.get("__path__", ())), known.get("__file__") or ""))


def serve() -> None:
    # The pipes move out of reach: what a bot prints goes to its log, and it reads nothing.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = os.dup(2)
    faulthandler.enable(log)
    requests = _Requests()
    while incoming.peek(1):
        limit, name, arguments = pickle.load(incoming)
        # This shows where a bot is stuck, and ends it even if the game's process is gone.
        faulthandler.dump_traceback_later(limit, exit=True, file=log)
        answer = _answer(requests, name, arguments)
        faulthandler.cancel_dump_traceback_later()
        outgoing.write(json.dumps(answer).encode() + b"\n")
        outgoing.flush()


def _answer(requests: _Requests, name: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
    try:
        return {"value": getattr(requests, name)(*arguments)}
    except Fault as error:
        fault = error
    except BadPlugin as error:
        fault = Fault(FaultKind.ILLEGAL, str(error))
    except BaseException as error:
        fault = Fault.raised(error)
    return {"fault": [fault.kind, fault.summary, fault.detail]}
