"""A table or a tournament as a guest sees it, through the program that lends them a seat."""

import asyncio
from dataclasses import replace

from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.lan.chat import chat_allowance
from p2pspite.lan.lifecycle import GuestSeat, Lifecycle
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.rules import Event, EventKind
from p2pspite.session import commands
from p2pspite.session.base import Session
from p2pspite.session.news import Chat, News, Notice
from p2pspite.session.states import State
from p2pspite.storage.fault_log import logged_faults

ONLOOKER = ""  # in place of a guest's name; no seat ever has it
_OPEN_TO_GUESTS = (
    commands.Choose,
    commands.Cancel,
    commands.Hold,
    commands.HandOver,
    commands.Autoplay,
    commands.SendChat,
    commands.Attend,
    commands.Leave,
    commands.Rematch,
    commands.PickPartner,
    commands.WatchTable,
)


class GuestSession(Session):
    """A guest's handle on their seat. It passes on only what a guest may ask, and may be told."""

    def __init__(self, lender: Lifecycle, name: str, seat: GuestSeat) -> None:
        self._lender, self._name, self._seat = lender, name, seat
        self._closed = asyncio.Event()
        self._chat = chat_allowance()  # or one guest would use up the whole machine's
        self._unheard = seat.life.chat.copy()  # until there is a screen, and a table to chat at
        self._is_shown = False
        super().__init__()
        seat.life.listeners.append(self._hear)

    @staticmethod
    def looking_on(lender: Lifecycle) -> "GuestSession":
        return GuestSession(lender, ONLOOKER, GuestSeat(lender, ONLOOKER))

    @staticmethod
    def seated(lender: Lifecycle, name: str, *, is_back: bool) -> "GuestSession":
        seat = lender.seat_for(name)
        lender.guests.add(name, [] if is_back else lender.lent_seats(with_those_gone=True))
        guest = GuestSession(lender, name, seat)
        lender.people_changed()
        return guest

    async def run(self) -> None:
        self._is_shown = True
        self._hear()
        try:
            with logged_faults():
                await first_of(self._seat.course(), self._closed.wait())
        finally:
            self.close()

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._seat.life.listeners.remove(self._hear)
            if self._name:
                self._lender.lose_guest(self._name)

    def do(self, command: commands.Command) -> None:
        is_seated = self._name and not self._closed.is_set()
        match command:
            case commands.Leave() if self._seat.name is not None or not is_seated:
                self.close()
            case commands.Attend() if not is_seated:
                pass
            case commands.SendChat() if not self._derive().may_chat:
                command.refuse()
            case commands.HandOver() if not self._chat.take():  # it is announced as chat
                raise SpiteError("Wait a second before you hand a seat over again.")
            case commands.SendChat() if not self._allowance.take():
                raise SpiteError("That line was not sent. Wait a second between lines.")
            case commands.SendChat() if not self._closed.is_set():
                self._seat.life.do(command, self._seat.name)
            case _ if not is_seated:
                raise SpiteError("You are watching, and have no seat.")
            case _ if not isinstance(command, _OPEN_TO_GUESTS):
                command.refuse()
            case _:
                self._seat.life.do(command, self._seat.name)
                self._refresh()

    @property
    def _allowance(self) -> TokenBucket:
        is_seatless = self._derive().own_seat is None
        return self._lender.guests.seatless_chat if is_seatless else self._chat

    def _derive(self) -> State:
        return self._seat.life.state(self._seat.name)

    def _hear(self, *news: News) -> None:
        """Where the peer is the lender's, so is the news, and a guest gets what is public."""
        state = self._derive()
        if self._seat.name is not None:
            self._unheard += (item for item in news if isinstance(item, Chat))
            public = (self._overheard(item, state) for item in news)
            news = (*filter(None, public), *self._lender.guests.take_news(self._name))
            if self._is_shown and state.seats:
                news += tuple(self._unheard) if state.may_chat else ()
                self._unheard.clear()
        self._publish(state, news)

    def _overheard(self, item: News, state: State) -> News | None:
        looks_on = state.own_seat is None and state.view is not None
        match item:
            case Event(kind=EventKind.DRAW) if looks_on:
                return replace(item, cards=(None,) * len(item.cards))
            case Event() if looks_on:
                return item
            case Notice(is_shared=True):
                return item
        return None
