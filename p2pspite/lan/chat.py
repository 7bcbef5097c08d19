"""How fast anyone may chat."""

from p2pspite.common.text import clean
from p2pspite.net.allowance import Allowance
from p2pspite.protocol.opening import read_name
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session.news import Chat, Report

CHATS_A_SECOND = 1
CHAT_BURST = 10


def chat_allowance(speakers: int = 1) -> Allowance:
    return Allowance(CHATS_A_SECOND * speakers, CHAT_BURST * speakers)


class RelayedChat:
    """What a lobby's host passes on, from every seat."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._allowance = chat_allowance(MAX_SEATS)

    def show(self, name: object, text: str) -> None:
        if self._allowance.take():
            self._report(Chat(read_name(name), clean(text)))
