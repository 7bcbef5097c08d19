"""One person with a console and a page open at once, both in memory."""

from contextlib import contextmanager
from unittest import mock

from harness.console.staged import Stage
from harness.web.client import CONTROLS, blocks_in
from p2pspite.bots.registry import builtin_bots
from p2pspite.common.errors import SpiteError
from p2pspite.present.door import Door
from p2pspite.present.table import TablePresenter
from p2pspite.session.commands import Dismiss
from p2pspite.storage.settings import Settings
from p2pspite.web.visitor import Visitor


class NoSite:
    """Invitations with no socket behind them."""

    why_not, door = "", Door()

    def __init__(self, session):
        self._session = session

    def do(self, command):
        if isinstance(command, Dismiss):
            self._session.do(command)
        else:
            self.door = Door("http://127.0.0.1/#", getattr(command, "is_locked", False))


class Tapper:
    """Does to a visitor what its page would."""

    def __init__(self, visitor):
        self.visitor = visitor

    def controls(self):
        """By id. A player's cross is one too."""
        page = self.visitor.render()
        found = [each for kind in CONTROLS for each in blocks_in(page, kind)]
        return {each["id"]: each for each in found}

    def tap(self, name, value=""):
        self.visitor.act(name, value, "", None)


class BothEnds:
    def __init__(self, session, *, is_guest=False, tips=True):
        links = NoSite(session) if session.state.is_on_lan and not is_guest else None
        self.console = Stage(session, **(chosen := {"auto_forced": False, "tips": tips}))
        self.console.table.invitations, self.console.screen.is_guest = links, is_guest
        visitor = Visitor(Settings(**chosen), builtin_bots(), None if is_guest else print)
        self.page, self.table = Tapper(visitor), TablePresenter(visitor, session, links)
        visitor.open(self.table)

    def type(self, action, value):
        self.console.table.sheet = None  # as its first letter would
        self.console.screen.enter(f"{action.word} {value}".strip())

    def tap(self, action, value):
        """On the page itself, or else in its menu."""
        for _ in range(2):
            controls = self.page.controls()
            for name in (action.id, f"{action.word} {value}"):
                if control := controls.get(name):
                    assert value in control.get("options", [value])
                    self.page.tap(name, value)
                    self.table.sheet = None
                    return
            self.page.tap("menu")
        raise AssertionError(f"the page has no control for `{action.id}`: {list(controls)}")


@contextmanager
def noting(presenter):
    """Gives what each action that is taken would ask and do, and does none of it."""
    taken = []

    def note(action, value=""):
        try:
            taken.append((action.word.split()[0], *action.resolve(value)))
        except SpiteError as refusal:
            taken.append((action.word.split()[0], str(refusal), ""))

    with mock.patch.object(presenter, "take", note):
        yield taken
