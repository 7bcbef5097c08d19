"""The typed commands that are about other people: chat, invitations, and sending someone away."""

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.console.controller import Controller, Page
from p2pspite.console.input.command import Command
from p2pspite.console.input.evening_commands import as_host


def _say(controller: Controller, text: str) -> None:
    if clean(text):
        controller.session.say(clean(text))
    elif controller.log.chat:
        controller.page = Page("Chat", lambda: [*map(str, controller.log.chat)])
    else:
        raise SpiteError("Say what? For instance: `say good game`.")


def _remove(controller: Controller, who: str) -> None:
    for name in controller.state.guests:
        if name.casefold() == who.casefold():
            controller.lending.dismiss(name)
            return
    seat = seat_named(controller, who)
    if controller.state.seats[seat].guest:
        controller.lending.dismiss(controller.state.seats[seat].guest)
    else:
        controller.session.remove(seat)


def _invite(controller: Controller, who: str) -> None:
    known = (name for name in controller.state.guests if name.casefold() == who.casefold())
    controller.lending.invite(next(known, who))
    controller.is_inviting = True


def seat_named(controller: Controller, who: str) -> int:
    for index, name in enumerate(controller.names):
        if who.casefold() in (name.casefold(), f"p{index + 1}", str(index + 1)):
            return index
    raise SpiteError(f"No such player. Give a name, or a number from 1 to {len(controller.names)}.")


COMPANY_COMMANDS = {
    "say": Command(
        "TEXT",
        "chat; alone, it shows what was said",
        _say,
        lambda s: s.networked and s.own_seat is not None,
    ),
    "invite": Command(
        "[GUEST]", "a link and a QR code, for a seat in a browser", _invite, lambda s: s.networked
    ),
    "uninvite": Command(
        "",
        "withdraw unused links, and those that only watch",
        lambda c, _: c.tell(c.lending.uninvite()),
        lambda s: s.networked,
    ),
    "remove": Command(
        "PLAYER",
        "send a bot or a guest away, or a player for good",
        _remove,
        lambda s: as_host(s) or bool(s.guests),
        lambda c: c.names,
    ),
}
