"""The ways into the console."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from p2pspite.bots.registry import Registry, builtin_bots
from p2pspite.common.errors import UsageError
from p2pspite.storage.settings import Settings, load_settings
from p2pspite.system import event_loop

if TYPE_CHECKING:
    from p2pspite.present.presenter import FrontEnd
    from p2pspite.session.base import Session
    from p2pspite.session.states import State

_Choice = TypeVar("_Choice")


def require_terminal(plain: bool) -> None:
    """Raise unless somebody can play here. Plain mode also works through pipes."""
    streams = (sys.stdin, sys.stdout)
    if not all(streams):
        raise UsageError("There is no terminal to play in, as input or output is closed. Open one.")
    if not (plain or all(stream.isatty() for stream in streams)):
        raise UsageError(
            "There is no terminal to play in. Run this in one (in Git Bash, through `winpty`), "
            "or add --plain to play line by line."
        )


def console_settings(plain: bool) -> Settings:
    """The settings, with plain mode on if it is asked for or the terminal can do no more."""
    settings = load_settings()
    is_dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return replace(settings, plain=plain or settings.plain or is_dumb)


def run_console(
    begin: Callable[["FrontEnd"], object], plain: bool, registry: Registry | None = None
) -> None:
    """Show what `begin` opens, and all that is opened from it, until the last is closed."""
    from p2pspite.console.front import FullScreen, LineByLine
    from p2pspite.present.ways_out import can_be_resumed

    settings = console_settings(plain)
    console = (LineByLine if settings.plain else FullScreen)(settings, registry or builtin_bots())

    async def run() -> None:
        begin(console)
        await console.run()

    event_loop.run(run())
    if table := console.last_table:
        if not settings.plain:
            _say_how_it_stood(table.state)
        if table.has_quit and can_be_resumed(table.state):
            print(f"To go on: p2pspite {'resume' if table.state.is_on_lan else 'play'}")


def run_session(session: "Session", *, plain: bool, registry: Registry) -> None:
    """Until it closes. Raises what it fails with."""
    run_console(
        lambda front: front.sit(session, lambda error: error and front.fail(error)), plain, registry
    )


def ask(title: str, note: str, plain: bool, labels: Sequence[str] = ()) -> str | None:
    """None if the person backs out."""
    from p2pspite.present.asking import Asking

    answers: list[str] = []
    run_console(lambda front: front.open(Asking(front, title, note, answers.append, labels)), plain)
    return next(iter(answers), None)


def pick(title: str, choices: list[tuple[str, _Choice]], plain: bool) -> _Choice | None:
    """Let the person choose by label. None if they choose none."""
    number = ask(title, "", plain, [label for label, _ in choices])
    return choices[int(number) - 1][1] if number else None


def _say_how_it_stood(state: "State") -> None:
    """The full screen is gone with all that it showed."""
    from p2pspite.console.drawing.standings import standings_in_words
    from p2pspite.session.words import Narrator

    if ending := state.ending:
        print(Narrator.at(state).ending(ending))
        if ending.record:
            print(f"The record: {ending.record}")
    if (tournament := state.tournament) and tournament.round:
        print(*standings_in_words(tournament), sep="\n")
