"""One screen for several people: the covered table, and over it one person's own at a time.

Each person has a presenter of their own, so no log, tip or hint of theirs can reach another.
"""

from p2pspite.common import clock
from p2pspite.present import table_commands as own
from p2pspite.present.asking import Asking
from p2pspite.present.door import Invitations
from p2pspite.present.presenter import FrontEnd
from p2pspite.present.table import TablePresenter
from p2pspite.session.base import Session
from p2pspite.session.commands import Command, Pause, Uncover
from p2pspite.session.news import News
from p2pspite.session.shared import SharedSession
from p2pspite.session.states import Covered

TIME_TO_HAND_OVER = 0.7  # a tap or an Enter too many must not show the next hand
_WHO = "The game waits. Look at your hand, and play a Spite if you wish. Nobody is told if you can."


def table_for(front: FrontEnd, session: Session, invitations: Invitations | None) -> TablePresenter:
    if isinstance(session, SharedSession):
        return SharedScreen(front, session)
    return TablePresenter(front, session, invitations)


class SharedScreen(TablePresenter):
    """The covered table. It opens the screen of whoever the session shows."""

    def __init__(self, front: FrontEnd, session: SharedSession) -> None:
        super().__init__(front, session)
        self._screens = {seat: _OwnScreen(self, each) for seat, each in session.people.items()}
        self._shown: int | None = None
        self._covered_at = -TIME_TO_HAND_OVER
        session.listen(self._follow)

    def do(self, command: Command) -> None:
        is_soon = clock.now() < self._covered_at + TIME_TO_HAND_OVER
        if isinstance(command, own.CutIn):
            self.session.do(Pause(True))
            self.front.open(_WhoCutsIn(self, list(self._screens)))
        elif not (isinstance(command, Uncover) and is_soon and not self.front.settings.plain):
            super().do(command)

    def _follow(self, _: list[News]) -> None:
        shown = self.state.shown if isinstance(self.state, Covered) else None
        if shown != self._shown:
            self._shown, self.sheet = shown, None
            self.front.wipe()
            self.front.come_back_to(self)
            if shown is None:
                self._covered_at = clock.now()
            else:
                self.front.open(self._screens[shown])


class _OwnScreen(TablePresenter):
    def __init__(self, covered: SharedScreen, session: Session) -> None:
        super().__init__(covered.front, session)
        self._covered = covered

    def do(self, command: Command) -> None:
        if isinstance(command, own.Quit):
            self._covered.do(command)
        else:
            super().do(command)

    def attend(self, is_here: bool) -> None:
        """A tablet that has been put down may be picked up by anyone."""
        if not is_here and self in self.front.stack:
            self.session.do(Uncover(None))

    def stop(self) -> None:
        """The game goes on."""
        self._stop_showing_again()
        self.sheet = self.question = self.hint = None


class _WhoCutsIn(Asking):
    def __init__(self, covered: SharedScreen, seats: list[int]) -> None:
        def uncover(number: str) -> None:
            covered.session.do(Uncover(seats[int(number) - 1]))

        labels = [f"Show {covered.state.seats[seat].name}'s hand" for seat in seats]
        super().__init__(covered.front, "Who cuts in?", _WHO, uncover, labels)
        self._session = covered.session

    def stop(self) -> None:
        self._session.do(Pause(False))
