"""Tables with guests, in a `hall`."""

from p2pspite.session import commands
from p2pspite.session.states import Stage


def lend(hall, lender, name):
    guest = hall.sit(lender.session.lend(name))
    guest.session.do(commands.Attend(True))
    return guest


async def lobby(hall, **chosen):
    with hall.on("ann"):
        ann = hall.host("ann", **chosen)
    with hall.on("bob"):
        bob = await hall.join(ann, "bob", code=chosen.get("code"))
    await bob.reach(Stage.LOBBY)
    return ann, bob


async def dealt(hall, **chosen):
    """Ann hosts. Bob lends Cy a seat."""
    ann, bob = await lobby(hall, seats=None, **chosen)
    cy = lend(hall, bob, "cy")
    await ann.until(lambda: "cy" in ann.names)
    ann.session.do(commands.Deal())
    for seat in (ann, bob, cy):
        await seat.reach(Stage.PLAYING)
    return ann, bob, cy


def hands_known_to(seat):
    view = seat.state.view
    return {seat.names[p.seat] for p in view.players if any(p.hand)}
