"""The site on the LAN at which one table's guests play. No owner's page is behind it."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

from p2pspite.bots.registry import builtin_bots
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import MAX_NAME, folded
from p2pspite.net.addresses import GUEST_PORT, host_for_phones
from p2pspite.present import door
from p2pspite.protocol.wire.opening import read_name
from p2pspite.session.base import LendingSession
from p2pspite.session.commands import Command, Dismiss
from p2pspite.storage.invitations import GuestList, Place, forget_guest_list, write_guest_list
from p2pspite.storage.settings import Settings
from p2pspite.system.awake import stay_awake
from p2pspite.web.doorstep import Doorstep, Welcome
from p2pspite.web.passes import key_of, new_secret
from p2pspite.web.site import Site
from p2pspite.web.visitor import Visitor

MAX_BROWSERS = 16
_OLD_CODES_KEPT = 8

_REMOVED = "{} has taken your seat back. If they let you in again, you will see it here."
_LOCKED = "{} has locked this table. If they unlock it, you will see it here."
_FAILED = "The program that lent you a seat met a fault. Sit down again."
_CHANGED = "The code has been changed. Scan the one that is on show now."
_CROWDED = f"This machine serves {MAX_BROWSERS} browsers already. Close one, or ask another player."
_CLOSED = "The table has closed. Thank you for playing."


@dataclass(eq=False)
class _Browser:
    """One that holds a pass. Its visitor has none of the owner's settings or plugins."""

    key: bytes
    place: Place = Place.DOORSTEP
    name: str = ""  # under which it sits, or last sat if nobody else has since
    news: str = ""
    refused: set[str] = field(default_factory=set)  # the seats that it has asked for in vain
    visitor: Visitor = field(default_factory=lambda: Visitor(Settings(), builtin_bots()))


class GuestSite:
    """Shows one code, and keeps each browser that has used it in its place."""

    def __init__(self, session: LendingSession, on_change: Callable[[], None], id_: str) -> None:
        self._session, self._on_change, self._lending_id = session, on_change, id_
        self._site, self._awake = Site(), asyncio.create_task(stay_awake())
        self._browsers: list[_Browser] = []
        self._claims: dict[_Browser, door.Claim] = {}
        self._host = self._code = ""
        self._saved: GuestList | None = None
        self._old_port = 0  # the one in the links of guests from before a `resume`
        self._is_locked = self._is_closing = False

    @property
    def door(self) -> door.Door:
        claim = next((each for b, each in self._claims.items() if b.visitor.is_here), None)
        holder = claim and self._at(Place.SEAT).get(claim.name)
        return door.Door(
            self._site.link(self._host, self._code) if self._host and self._code else "",
            self._is_locked,
            len(self._seatless),
            tuple(self._at(Place.REMOVED)),
            claim and claim._replace(is_taken=bool(holder and holder.visitor.is_here)),
        )

    def do(self, command: Command) -> None:
        match command:
            case door.Invite():
                port = self._session.guest_port or self._old_port or GUEST_PORT
                self._site.listen_near(host := host_for_phones(self._session.interface), port)
                self._host = host
                self._use_code(self._code or new_secret())
            case door.ChangeCode():
                self._site.passes.codes[key_of(self._code)] = _refuse_an_old_code
                self._use_code(new_secret())
                for each in self._seatless:
                    self._forget(each, _CHANGED)
            case door.Lock(is_locked):
                self._is_locked = is_locked
            case door.Readmit(name) if browser := self._at(Place.REMOVED).get(name):
                self._sit(browser, name)
            case door.Answer(number, is_allowed):
                self._answer(number, is_allowed)
            case Dismiss(name) if browser := self._at(Place.SEAT).get(name):
                browser.place = Place.REMOVED
                self._show_doorstep(browser)  # at once: leaving a tournament takes a moment
                self._session.do(command)
        self._changed()

    def restore(self, stored: GuestList) -> None:
        """Their seats wait for them even if the old port is taken."""
        self._old_port, self._is_locked = stored.port, stored.is_locked
        seated = ((key, Place.SEAT, name) for name, key in stored.guests.items())
        for key, place, name in (*seated, *stored.others):
            browser = self._add(bytes.fromhex(key), name and read_name(name))
            self._site.passes.holders[browser.key] = browser.visitor
            if place is Place.REMOVED:
                browser.place = place
            elif place is not Place.DOORSTEP:
                with suppress(SpiteError):
                    self._sit(browser, browser.name if place is Place.SEAT else None)
        if stored.code:
            self._use_code(stored.code)
        with suppress(SpiteError):
            if stored.port:
                self._site.listen([host := host_for_phones(self._session.interface)], stored.port)
                self._host = host

    def keep_under(self, lending_id: str) -> None:
        if self._lending_id:
            forget_guest_list(self._lending_id)
        self._lending_id, self._saved = lending_id, None
        self._save()

    async def close(self) -> None:
        """If the table can be resumed, its guests' pages keep calling."""
        self._is_closing = True
        if not self._session.state.own.lending_id:
            self.keep_under("")
        for browser in self._browsers:
            if not self._lending_id:
                browser.visitor.send_away(_CLOSED)
            browser.visitor.dismiss_all()
        for browser in self._browsers:
            await browser.visitor.finish()
        await self._site.close()
        self._awake.cancel()

    @property
    def _seatless(self) -> list[_Browser]:
        return [each for each in self._browsers if each.place in (Place.DOORSTEP, Place.WATCHING)]

    def _at(self, place: Place) -> dict[str, _Browser]:
        return {each.name: each for each in self._browsers if each.place is place and each.name}

    def _use_code(self, code: str) -> None:
        codes, self._code = self._site.passes.codes, code
        codes[key_of(code)] = self._welcome
        for oldest in list(codes)[: -1 - _OLD_CODES_KEPT]:
            del codes[oldest]

    def _welcome(self, key: bytes) -> Visitor:
        """A browser with no seat that has gone away makes room."""
        if len(self._browsers) >= MAX_BROWSERS:
            idle = (
                b for b in self._browsers if b.place is not Place.SEAT and not b.visitor.is_here
            )
            if not (oldest := min(idle, key=lambda b: b.place is Place.REMOVED, default=None)):
                raise SpiteError(_CROWDED)
            self._forget(oldest, _CROWDED)
        visitor = self._add(key).visitor
        self._changed()
        return visitor

    def _add(self, key: bytes, name: str = "") -> _Browser:
        self._browsers.append(browser := _Browser(key, name=name))
        browser.visitor.on_presence = self._on_change  # which claim is shown depends on it
        browser.visitor.wall = partial(self._wall, browser)
        self._show_doorstep(browser)
        return browser

    def _show_doorstep(self, browser: _Browser) -> None:
        """A table is opened over it."""
        sit, claim = partial(self._ask_to_sit, browser), partial(self._claim, browser)
        browser.visitor.open(Doorstep(browser.visitor, partial(self._offered, browser), sit, claim))

    def _forget(self, browser: _Browser, why: str) -> None:
        self._browsers.remove(browser)
        self._claims.pop(browser, None)
        del self._site.passes.holders[browser.key]
        browser.visitor.send_away(why)

    def _wall(self, browser: _Browser) -> str:
        """A television shows the code to the room."""
        return self.door.link if browser.place is Place.WATCHING and not self._is_locked else ""

    def _offered(self, browser: _Browser) -> Welcome:
        lender, claim = self._session.nickname, self._claims.get(browser)
        is_removed, news = browser.place is Place.REMOVED, browser.news
        if claim:
            news = f"Ask {lender} to allow number {claim.number}, and you have {claim.name}'s seat."
        why_not = _REMOVED if is_removed else _LOCKED if self._is_locked else ""
        seats = [] if claim or is_removed else self._at(Place.SEAT)
        askable = [name for name in seats if name not in browser.refused]
        return Welcome(lender, news, browser.name, why_not.format(lender), askable)

    def _ask_to_sit(self, browser: _Browser, name: str | None) -> None:
        if name and not self._session.state.table.settings.lending:
            raise SpiteError("This table's host has refused lent seats. You can still watch.")
        if name and any(_is_same(name, each) for each in self._at(Place.SEAT)):
            raise SpiteError(f"{name} has a seat. If that is you, ask for it below.")
        if name and any(_is_same(name, each) for each in self._at(Place.REMOVED)):
            raise SpiteError(f"{name} has been removed. Ask {self._session.nickname} to undo that.")
        self._sit(browser, name and read_name(name))
        self._changed()

    def _sit(self, browser: _Browser, name: str | None) -> None:
        """Only the browser that last had a name gets a seat that is in play under it."""
        session = self._session.lend(name, is_back=name == browser.name)
        for other in self._browsers:
            other.name = "" if name and _is_same(name, other.name) else other.name
        browser.name, browser.news = name or browser.name, ""
        browser.place = Place.SEAT if name else Place.WATCHING
        self._claims.pop(browser, None)
        browser.visitor.sit(session, partial(self._get_up, browser))

    def _get_up(self, browser: _Browser, error: SpiteError | None) -> None:
        if browser.place is Place.SEAT:
            browser.news = _FAILED if error else "You have left the table."
        if browser.place is not Place.REMOVED and not self._is_closing:
            browser.place = Place.DOORSTEP
            self._changed()

    def _claim(self, browser: _Browser, name: str) -> None:
        free = set(range(10, 100)) - {claim.number for claim in self._claims.values()}
        self._claims[browser] = door.Claim(name, secrets.choice(sorted(free)))
        self._changed()

    def _answer(self, number: int, is_allowed: bool) -> None:
        """The two browsers change passes, so the seat never leaves its session."""
        if not (asker := next((b for b, c in self._claims.items() if c.number == number), None)):
            raise SpiteError("That browser no longer asks.")
        name, holders = self._claims.pop(asker).name, self._site.passes.holders
        if not (seat := self._at(Place.SEAT).get(name)):
            asker.news = f"{name} has no seat any more. Sit down afresh."
        elif not is_allowed:
            asker.news = f"{self._session.nickname} did not allow you {name}'s seat."
            asker.refused.add(name)
        else:
            asker.key, seat.key = seat.key, asker.key
            asker.news, asker.name = f"{name}'s seat has moved to another browser.", ""
            for each in (asker, seat):
                holders[each.key] = each.visitor
                each.visitor.close_tabs("", is_final=False)

    def _changed(self) -> None:
        self._save()
        for browser in self._browsers:
            if browser.place is not Place.SEAT:
                browser.visitor.changed()
        self._on_change()

    def _save(self) -> None:
        seated = {name: each.key.hex() for name, each in self._at(Place.SEAT).items()}
        rest = [(b.key.hex(), b.place, b.name) for b in self._browsers if b.place is not Place.SEAT]
        port = self._site.port or self._old_port
        stored = GuestList(port, seated, code=self._code, is_locked=self._is_locked, others=[*rest])
        if not self._lending_id or self._is_closing or stored == self._saved:
            return
        was_seated = self._saved.guests if self._saved else {}
        self._saved = stored
        try:
            # Even with nobody on it: a list that is missing means that nothing is known.
            write_guest_list(self._lending_id, stored)
        except SpiteError:  # the journal says so too, and stops the game
            if not was_seated.items() <= seated.items():
                forget_guest_list(self._lending_id)


def _refuse_an_old_code(_: bytes) -> NoReturn:
    raise SpiteError(_CHANGED)


def _is_same(name: str, other: str) -> bool:
    return folded(name, MAX_NAME) == folded(other, MAX_NAME)
