"""How fast anyone may chat."""

from collections.abc import Sequence

from p2pspite.common.text import clean
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.protocol.wire.opening import Seat, own_seat, read_name, seat_of
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session.news import Chat, Report

CHATS_A_SECOND = 1
CHAT_BURST = 10

_SAYS = ":\t"


def chat_allowance(speakers: int = 1) -> TokenBucket:
    return TokenBucket(CHATS_A_SECOND * speakers, CHAT_BURST * speakers)


class RelayedChat:
    """What a lobby's host passes on, from every seat."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._allowance = chat_allowance(MAX_SEATS)

    def show(self, name: str, text: str) -> None:
        if self._allowance.take():
            self._report(Chat(read_name(name), clean(text)))


def as_said_by(guest: str | None, text: str) -> str:
    """A guest speaks through their lender. Typed text never has a tab, so none is mistaken."""
    return clean(text) if guest is None else f"{guest}{_SAYS}{clean(text)}"


def heard_from(seats: Sequence[Seat], peer: int, text: str) -> Chat:
    guest, says, words = text.partition(_SAYS)
    if says and (seat := seat_of(seats, peer, guest)) is not None:
        return Chat(seats[seat].name, clean(words))
    if says:  # marked, so that a lender cannot speak under another player's name
        return Chat(read_name(f"guest {guest}"), clean(words))
    return Chat(seats[own_seat(seats, peer)].name, clean(text))
