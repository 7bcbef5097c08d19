"""A LAN table as a front end sees it. Each command goes to the activity in progress."""

import asyncio

from p2pspite.common.tasks import first_of
from p2pspite.lan.finding import Finding
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.lan.screen_state import table_state
from p2pspite.rules import Move, Rules
from p2pspite.session.base import Session
from p2pspite.session.table_state import TableState
from p2pspite.storage.fault_log import logged_faults


class LanSession(Session):
    def __init__(self, options: TableOptions, finding: Finding) -> None:
        self._life = Lifecycle(options, finding, self._refresh)
        self._closing = asyncio.Event()
        super().__init__()

    def _derive(self) -> TableState:
        return table_state(self._life.stage, self._life.activity.facts(), self._life.own_facts())

    async def run(self) -> None:
        with logged_faults():
            await first_of(self._life.run(), self._closing.wait())

    def close(self) -> None:
        self._closing.set()

    def leave(self) -> None:
        if not self._life.activity.leave():
            self.close()

    def autoplay(self, bot: str | None) -> None:
        self._life.hand_over(bot)

    def rematch(self) -> None:
        self._life.ask_for_rematch()

    def add_bot(self, name: str) -> None:
        self._life.activity.add_bot(name)

    def choose(self, move: Move) -> None:
        self._life.activity.choose(move)

    def hold(self) -> None:
        self._life.activity.hold()

    def vote(self, seats: tuple[int, ...]) -> None:
        self._life.activity.vote(seats)

    def say(self, text: str) -> None:
        self._life.activity.say(text)

    def remove(self, seat: int) -> None:
        self._life.activity.remove(seat)

    def configure(
        self, rules: Rules | None = None, pace: float | None = None, hints: bool | None = None
    ) -> None:
        self._life.activity.configure(rules, pace, hints)

    def deal(self) -> None:
        self._life.activity.deal()
