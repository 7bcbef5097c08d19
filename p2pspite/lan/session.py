"""A LAN table as this program's own player sees it."""

from collections.abc import Awaitable, Callable

from p2pspite.lan.lending.session import GuestSession
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.protocol.wire.opening import read_name
from p2pspite.session.base import LendingSession, Session
from p2pspite.session.commands import Command, Dismiss, Leave, Note
from p2pspite.session.news import Notice
from p2pspite.session.states import State
from p2pspite.storage.fault_log import logged_faults


class LanSession(LendingSession):
    """A front end's handle on a table or a tournament, through every stage."""

    def __init__(self, life: Lifecycle, course: Callable[[], Awaitable[None]]) -> None:
        """`course` takes the lifecycle through its stages."""
        self._life, self._course = life, course
        self._guests: dict[str, GuestSession] = {}
        life.listeners.append(self._refresh)
        super().__init__()

    @property
    def nickname(self) -> str:
        return read_name(self._life.options.nickname)

    @property
    def interface(self) -> str | None:
        return self._life.options.interface

    @property
    def guest_port(self) -> int:
        return self._life.options.guest_port

    async def run(self) -> None:
        with logged_faults():
            await self._life.until_closed(self._course())

    def close(self) -> None:
        self._life.close()

    def do(self, command: Command) -> None:
        match command:
            case Note(text):
                self._refresh(Notice(text))
            case Dismiss(name):
                if guest := self._guests.pop(name, None):
                    guest.do(Leave())
            case _:
                self._life.do(command, None)
        self._refresh()

    def lend(self, name: str | None, *, is_back: bool = False) -> Session:
        if name is None:
            return GuestSession.looking_on(self._life)
        self._guests = {n: each for n, each in self._guests.items() if n in self._life.guests.names}
        guest = GuestSession.seated(self._life, name := read_name(name), is_back=is_back)
        self._guests[name] = guest
        return guest

    def lent_seats(self) -> tuple[str, ...]:
        return self._life.lent_seats()

    def _derive(self) -> State:
        return self._life.state(None)
