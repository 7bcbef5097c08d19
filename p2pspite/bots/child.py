"""The program that a plugin runs in. It is a fresh interpreter, and is given no keys."""

import faulthandler
import json
import os
import pickle
import sys
from collections.abc import Sequence
from typing import Any

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import DebuggerQuit, Fault, FaultKind, stop_if_debugger_quit
from p2pspite.bots.file_use import Stamps
from p2pspite.bots.loading import LoadedPlugin, described, maker_of
from p2pspite.bots.plugins import PROGRAM, BadPlugin, Plugin
from p2pspite.bots.program import ProgramRunner
from p2pspite.bots.runner import DirectRunner, Runner
from p2pspite.rules import Event, View
from p2pspite.system import stuck
from p2pspite.system.confinement.walls import Walls

_NO_DEBUGGER = "reached a breakpoint. To debug it, run the arena with --in-process"


class _Requests:
    """Each method answers the request of the same name."""

    runner: Runner | None = None

    def confine(
        self, walls: Walls | None = None, plugin: Plugin = PROGRAM, folder: str = ""
    ) -> list[str]:
        """The first request. A bot that is trusted has no walls."""
        if not walls:
            return []
        from p2pspite.system.confinement.inside import places_of_module, shut_in

        installed = places_of_module(plugin.top) if plugin.top and not plugin.root else []
        walls = walls._replace(readable=[*walls.readable, *installed])
        gaps = shut_in(walls, [plugin.root] if plugin.root else [])
        os.chdir(folder)
        return gaps

    def offers(self, plugin: Plugin) -> dict[str, Any]:
        sys.breakpointhook = lambda *_, **__: None  # the bots are only being listed
        loaded = LoadedPlugin(plugin)
        return {"bots": described(loaded.classes), "code": loaded.code()}

    def load(self, entry: BotEntry, time_limit: float) -> None:
        if entry.command:
            self.runner = ProgramRunner(entry.command, time_limit)
            return
        loaded = LoadedPlugin(entry.plugin, is_alone=True)
        if not (bot := loaded.classes.get(entry.offered)):
            raise BadPlugin(f"is no longer offered by {entry.source}")
        self.runner = DirectRunner(maker_of(bot, entry, time_limit), loaded.files_read)

    def start(self, seed: int) -> None:
        self._loaded.start(seed)

    def begin(self, view: View) -> bool:
        assert isinstance(self.runner, ProgramRunner)
        return self.runner.begin(view)

    def tell(self, events: Sequence[Event]) -> None:
        self._loaded.tell(events)

    def ask(self, events: Sequence[Event], view: View) -> tuple[str, float]:
        return str(self._loaded.ask(events, view)), self._loaded.seconds

    def files_read(self) -> Stamps:
        return self._loaded.files_read()

    @property
    def _loaded(self) -> Runner:
        assert self.runner
        return self.runner


def serve() -> None:
    # The pipes move out of reach: what a bot prints goes to its log, and it reads nothing.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = os.dup(2)
    stuck.be_ready_to_show(log)
    requests = _Requests()
    while incoming.peek(1):
        limit, name, arguments = pickle.load(incoming)
        stuck.show_after(limit, log)
        answer = _answer(requests, name, arguments)
        faulthandler.cancel_dump_traceback_later()
        outgoing.write(json.dumps(answer).encode() + b"\n")
        outgoing.flush()
    if requests.runner:
        requests.runner.close()


def _answer(requests: _Requests, name: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
    try:
        try:
            return {"value": getattr(requests, name)(*arguments)}
        except BaseException as error:
            stop_if_debugger_quit(error)
            raise
    except DebuggerQuit:
        fault = Fault(FaultKind.EXCEPTION, _NO_DEBUGGER)
    except Fault as error:
        fault = error
    except BadPlugin as error:
        fault = Fault(FaultKind.ILLEGAL, str(error))
    except BaseException as error:
        fault = Fault.raised(error)
    return {"fault": [fault.kind, fault.summary, fault.detail]}
