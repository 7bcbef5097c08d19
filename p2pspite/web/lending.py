"""Lending seats at one session's table. Until somebody is invited it listens nowhere.

The console imports this as it starts, so all that serves pages is imported late.
"""

import asyncio
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.present.door import Door
from p2pspite.session.base import LendingSession, Session
from p2pspite.session.commands import Command, Note
from p2pspite.storage.invitations import GuestList, guest_list_path, read_guest_list

if TYPE_CHECKING:
    from p2pspite.web.guest_site import GuestSite


class Lending:
    """A table's `Invitations`. It also brings guests back after a `resume`."""

    def __init__(
        self, session: LendingSession, on_change: Callable[[], None], why_not: str
    ) -> None:
        self.why_not = why_not
        self._session, self._on_change = session, on_change
        self._site: GuestSite | None = None
        self._id = ""
        self._is_closed = False
        session.listen(lambda _: self._follow())

    @staticmethod
    def of(session: Session, on_change: Callable[[], None], why_not: str = "") -> "Lending | None":
        """With `why_not`, nobody can be invited to a new table."""
        return Lending(session, on_change, why_not) if isinstance(session, LendingSession) else None

    @property
    def door(self) -> Door:
        return self._site.door if self._site else Door()

    def do(self, command: Command) -> None:
        self._opened().do(command)

    async def close(self) -> None:
        self._is_closed = True
        if self._site:
            await self._site.close()

    def _opened(self) -> "GuestSite":
        from p2pspite.web.guest_site import GuestSite

        self._site = self._site or GuestSite(self._session, self._on_change, self._id)
        return self._site

    def _follow(self) -> None:
        if (now := self._session.state.own.lending_id) != self._id:
            self._id = now
            # Not inside the session's own call; and yet before any bot can move for a guest.
            asyncio.get_running_loop().call_soon(self._move_to, now)

    def _move_to(self, lending_id: str) -> None:
        if self._is_closed:
            return
        if self._site:
            self._site.keep_under(lending_id)
        elif lending_id:
            self._bring_back(lending_id)

    def _bring_back(self, lending_id: str) -> None:
        """With no list to go by, every lent seat waits for its guest to ask for it."""
        session, problem = self._session, ""
        try:
            stored = read_guest_list(lending_id)
        except SpiteError as error:
            stored, problem = None, str(error)
        names = [name for name in session.lent_seats() if name not in session.state.own.guests]
        if names and not stored:
            stored = GuestList(0, {name: secrets.token_hex(32) for name in names})
            problem = problem or f"{guest_list_path(lending_id)} is missing."
            problem += f" Each guest keeps their seat and hand: invite {listed(names)} again."
        elif problem:
            problem += " Any guest must be invited again."
        if stored:
            self.why_not = ""  # its owner has invited people to this table before
            self._opened().restore(stored)
        if problem:
            session.do(Note(problem))
