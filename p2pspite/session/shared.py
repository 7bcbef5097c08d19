"""Several people at one screen. Each has a session of their own, and one is shown at a time.

Nothing that the room can see depends on a hand: nobody is asked for a Spite, or waited for. Anyone
may cut in, with one or without.
"""

from p2pspite.bots.registry import Registry
from p2pspite.common.clock import Clock, now
from p2pspite.rules import Move, View
from p2pspite.rules.moves import PASS
from p2pspite.session import commands
from p2pspite.session.base import Session
from p2pspite.session.local import ME, LocalSession
from p2pspite.session.news import News
from p2pspite.session.states import Covered, Playing, State
from p2pspite.session.table import Own, Table
from p2pspite.storage.saved_game import SavedGame


def session_for(saved: SavedGame, registry: Registry, pace: float) -> LocalSession:
    return (SharedSession if saved.record.people[1:] else LocalSession)(saved, registry, pace)


class SharedSession(LocalSession):
    """Its own state is the covered table. `people` has the others, by seat."""

    _listener = None
    _shown: int | None = None
    _is_refreshing = False

    def __init__(
        self, saved: SavedGame, registry: Registry, pace: float, clock: Clock = now
    ) -> None:
        super().__init__(saved, registry, pace, clock)
        self.people = {seat: _PersonsSession(self, seat) for seat in self._people}

    def do(self, command: commands.Command, seat: int = ME) -> None:
        match command:
            case commands.Uncover(shown) if (
                shown in (None, *self._people) and not self._game.result
            ):
                self._shown, self._is_skipping = shown, False
                super().do(commands.Pause(False))
            case commands.Autoplay(str()):
                super().do(command, seat)
                self.do(commands.Uncover(None))
            case commands.Skip() if self._awaited is None:
                self._is_skipping = True
                super().do(commands.Pause(False))
            case commands.Hold():
                command.refuse()
            case _:
                super().do(command, seat)

    def _choose(self, move: Move, seat: int) -> None:
        """People pass unasked and at once, so a Spite opens the window again."""
        super()._choose(move, seat)
        if seat in self._chosen and seat != self._game.active:
            while self._moves[-1:] == [PASS]:
                self._moves.pop()
            self._game.open_window()
            self._restart_turns()

    async def _wait_for_a_spite(self) -> None:
        pass

    @property
    def _stands_still(self) -> bool:
        return self._is_paused or self._shown not in (None, self._awaited)

    @property
    def _may_cut_in(self) -> bool:
        return self._game.rules.has_spites and self._can_skip

    @property
    def _awaited(self) -> int | None:
        game = self._game
        return (
            None if game.active in (*self._entries, *self._autoplay) or game.result else game.active
        )

    def _offered(self, seat: int) -> View:
        """Not even a forced move is made for a person who has yet to take the screen."""
        view = super()._offered(seat)
        return view.without_moves if seat == view.active != self._shown else view

    def _derive(self) -> State:
        return self.state_of(None)

    def _in_play(self, own: Own, table: Table, view: View, me: int | None) -> State:
        if me is None:
            return Covered(
                own=own, table=table, view=view, awaited=self._awaited, shown=self._shown
            )
        can_undo = bool(self._undo_points) and me == view.active
        return Playing(own=own, table=table, view=view, can_undo=can_undo)

    def _refresh(self, *news: News) -> None:
        """A hand is covered as its turn ends, or once its Spite is played."""
        if any(getattr(item, "move", None) for item in news) and self._shown != self._awaited:
            self._shown = None
        if self._is_refreshing:
            return  # a Spite that was armed: the rest have yet to hear what set it off
        self._is_refreshing = True
        try:
            for person in self.people.values():
                person.hear(*news)
        finally:
            self._is_refreshing = False
        super()._refresh(*news)


class _PersonsSession(Session):
    def __init__(self, game: SharedSession, seat: int) -> None:
        self._game, self._seat = game, seat
        super().__init__()

    async def run(self) -> None:
        await self._game.run()

    def close(self) -> None:
        self._game.close()

    def do(self, command: commands.Command) -> None:
        """A tip must not pause the table, as it may be about a card."""
        if not isinstance(command, commands.Pause):
            self._game.do(command, self._seat)

    def hear(self, *news: News) -> None:
        self._refresh(*news)

    def _derive(self) -> State:
        return self._game.state_of(self._seat)
