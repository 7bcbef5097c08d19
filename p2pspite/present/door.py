"""The code by which guests reach this program's table, and what its owner can do about them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from p2pspite.present.parts import Action, Line, Prompt
from p2pspite.present.verbs import act
from p2pspite.session.commands import Command, Dismiss


class Claim(NamedTuple):
    """A browser asks for a guest's seat."""

    name: str
    number: int  # on its screen, so that the owner can tell which browser it is
    is_taken: bool = False  # the guest's own browser is connected


class Door(NamedTuple):
    """How things stand for those who would come in."""

    link: str = ""  # empty until somebody is invited
    is_locked: bool = False
    onlookers: int = 0  # browsers with no seat
    removed: tuple[str, ...] = ()
    claim: Claim | None = None  # the one that has waited longest


class DoorCommand(Command, frozen=True):
    refusal = "Guests sit at a LAN table."


class Invite(DoorCommand, frozen=True):
    """Show the code."""


class ChangeCode(DoorCommand, frozen=True):
    """And send away the browsers that have no seat."""


class Lock(DoorCommand, frozen=True):
    is_locked: bool


class Readmit(DoorCommand, frozen=True):
    name: str


class Answer(DoorCommand, frozen=True):
    """To the claim with that number."""

    number: int
    is_allowed: bool


class Invitations(Protocol):
    """Whatever serves the guests of one session."""

    why_not: str  # if nobody can be invited

    @property
    def door(self) -> Door: ...

    def do(self, command: Command) -> None:
        """A `DoorCommand`, or `Dismiss`."""

    async def close(self) -> None: ...


def advice(door: Door) -> list[str]:
    """What to say beside the code."""
    return [
        "It is locked: only those who have a seat can come back with it."
        if door.is_locked
        else "Everyone on this network scans this one code. On a television, choose Only watch.",
        "Your machine holds their seats, and so could see their hands. Everyone is told so.",
    ]


def outcome(command: Command) -> str:
    """What to say once it is done, where nothing else shows that."""
    match command:
        case Lock(is_locked):
            return "No new guest can come in." if is_locked else "New guests can come in again."
        case Dismiss(name):
            return f"{name} is removed. You can let them back in, under Your guests."
        case Readmit(name):
            return f"{name} is back."
        case Answer(_, is_allowed):
            return "That browser has the seat." if is_allowed else "That browser is refused."
    return ""


def arrivals(door: Door, guests: Sequence[str]) -> str:
    others = f" With no seat: {door.onlookers}." if door.onlookers else ""
    return f"Your guests: {', '.join(guests) or 'none yet'}.{others}"


def request(door: Door) -> Line | None:
    if not (claim := door.claim):
        return None
    words = f"A browser that shows {claim.number} asks for {claim.name}'s seat"
    words += f", though {claim.name} is connected." if claim.is_taken else "."
    ways = (("allow", "if it is theirs"), ("refuse", "if not"))
    return Line(words, "warning", tuple(Prompt(f"{w} {claim.number}", why) for w, why in ways))


def answers(door: Door) -> Iterator[Action]:
    if claim := door.claim:
        yield act(f"allow {claim.number}", Answer(claim.number, True), label="Allow", is_main=True)
        yield act(f"refuse {claim.number}", Answer(claim.number, False), label="Refuse")


def controls(door: Door) -> Iterator[Action]:
    if door.link:
        yield act("unlock" if door.is_locked else "lock", Lock(not door.is_locked))
        yield act("uninvite", ChangeCode())
    if door.removed:
        yield act("readmit", Readmit, argument="GUEST", options=door.removed)
