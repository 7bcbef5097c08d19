"""Getting decisions from this peer's seats, and sending each at its proper time.

A pass and a Spite leave at the same moment, when the window has run, whether or not the seat had
anything to think about. So the timing says nothing of who holds a Spite.
"""

import asyncio
import secrets
from collections import Counter
from collections.abc import Callable

from p2pspite.bots.registry import Registry
from p2pspite.bots.seat import SeatedBot
from p2pspite.bots.spec import BOT_NAME
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.lan.game.decision_clock import DecisionClock
from p2pspite.protocol.commands import Command, Decide, Hold, Leave, Ready
from p2pspite.protocol.snapshot import Snapshot, Status
from p2pspite.protocol.wire.opening import Terms, seat_of
from p2pspite.protocol.wire.timing import HOLDS_PER_TURN
from p2pspite.rules import Event, EventKind, IllegalMove, Move
from p2pspite.rules.moves import PASS
from p2pspite.session.decisions import safe_move, why_not
from p2pspite.session.news import Notice, Topic
from p2pspite.session.window import SpiteWindow


class Turns:
    """Collects this peer's decisions, and sends each when its time has come."""

    def __init__(
        self,
        submit: Callable[[Command], object],
        me: int,
        terms: Terms,
        registry: Registry,
        is_ranked: bool = False,
    ) -> None:
        """A bot that `is_ranked` leaves the game at a fault, where another's seat plays on."""
        self._is_ranked = is_ranked
        self.window = SpiteWindow(clock.now)
        self.clock = DecisionClock(terms.clock)
        self._machines_holds = 0
        self._held: Counter[int] = Counter()  # in this turn, by seat
        self._taken: dict[int, str | None] = {}
        self._submit = submit
        self._me = me
        self._pace = terms.pace
        self._alarm: asyncio.TimerHandle | None = None
        self._notices: list[tuple[str | None, Notice]] = []  # each with the guest whom it is for
        self._registry = registry
        self._loop = asyncio.get_running_loop()
        self._stories: dict[int, list[Event]] = {}  # by a person's seat, for a bot that takes over
        self._autoplay: dict[str | None, str | None] = {}  # by guest; None is the own player
        self._bots: dict[int, SeatedBot] = {}
        self._now: Snapshot | None = None
        self._choices: dict[int, Move] = {}
        self._thinking: dict[int, asyncio.Task[None]] = {}
        self._sent: set[int | None] = set()  # seats that have answered; None stands for `ready`
        self._timer: asyncio.TimerHandle | None = None

    def update(self, now: Snapshot) -> None:
        before, self._now = self._now, now
        if before is None or before.position != now.position:
            self._stop_thinking()
            self._choices = {}
            self.window.open(self._pace)
        self._machines_holds = now.holds_left
        if any(e.kind is EventKind.TURN for events in now.events.values() for e in events):
            self._held.clear()
        for said in now.remarks:
            if said.text is None and said.position == now.position and said.peer != self._me:
                self.window.hold()
        if before is None or (before.position, before.status) != (now.position, now.status):
            self._sent = set()
        self._seat_bots(now)
        for seat, bot in self._bots.items():
            if (events := now.events.get(seat)) and self._registry.get(bot.name).listens:
                bot.observe(events)
        for told, events in now.events.items():
            if told is not None and not now.seats[told].bot:
                self._stories.setdefault(told, [])[now.history_from :] = events
        self._ask_bots(now)
        self._wind_clock(now)
        self.send_soon()

    def may_choose(self, seat: int) -> bool:
        """Whether the person in that seat has a decision that is still open."""
        now = self._now
        if now is None or seat not in now.views or seat in self._bots:
            return False
        if seat not in now.window[now.answered :]:
            return False
        decided = seat in self._sent or (seat == now.window[-1] and seat in self._choices)
        return now.status is Status.PLAYING and not decided and now.views[seat].legal != (PASS,)

    @property
    def chosen(self) -> dict[int, Move]:
        """What people have chosen, and can still take back."""
        closed = {*self._sent, *self._bots}
        return {seat: move for seat, move in self._choices.items() if seat not in closed}

    def cancel(self, seat: int) -> None:
        if seat not in self.chosen:
            raise SpiteError("It is too late: your move has gone to the others.")
        del self._choices[seat]
        self.send_soon()

    def choose(self, seat: int, move: Move) -> None:
        if self._now is None or not self.may_choose(seat):
            raise IllegalMove("It is not your move.")
        if move not in (view := self._now.views[seat]).legal:
            raise IllegalMove(why_not(view, move))
        self._choices[seat] = move
        self.send_soon()

    def holds_left(self, seat: int) -> int:
        """The table counts them by machine, and the machine by seat."""
        return min(self._machines_holds, HOLDS_PER_TURN - self._held[seat])

    def hold(self, seat: int) -> None:
        self._machines_holds -= 1
        self._held[seat] += 1
        self.window.hold()
        self._submit(Hold())

    def hand_over(self, bot: str | None, guest: str | None = None) -> None:
        if guest and self._autoplay.get(guest) == bot:
            return
        self._autoplay[guest] = bot
        seat = self._now and seat_of(self._now.seats, self._me, guest)
        if isinstance(seat, int) and seat not in self._taken:
            self._change_hands(seat)

    def see_taken(self, taken: dict[int, str | None]) -> None:
        """The seats that guests have taken over, each with any bot that plays for that guest."""
        before, self._taken = self._taken, taken
        for seat in {seat for seat, _ in before.items() ^ taken.items()}:
            self._change_hands(seat)

    def _change_hands(self, seat: int) -> None:
        if now := self._now:
            if thinking := self._thinking.pop(seat, None):
                thinking.cancel()
            if now.views and (seated := self._bots.pop(seat, None)):
                seated.close()
                self._choices.pop(seat, None)
            self._seat_bots(now)
            self._ask_bots(now)
            self.send_soon()

    def notices(self) -> list[tuple[str | None, Notice]]:
        own, self._notices = self._notices, []
        lines = (line for bot in self._bots.values() for line in bot.take_warnings())
        return own + [(None, Notice(line)) for line in lines]

    def close(self) -> None:
        self._now = None
        self._stop_thinking()
        for bot in self._bots.values():
            bot.close()

    def send_soon(self) -> None:
        """Not at once: a listener that is about to hear of this position may have a Spite armed."""
        if self._timer:
            self._timer.cancel()
        self._pass_ahead()
        self._timer = self._loop.call_later(self._wait(), self._send) if self._next() else None

    def _wind_clock(self, now: Snapshot) -> None:
        self.clock.see(now, is_held_up=bool(now.lost - now.leaving))
        if self._alarm:
            self._alarm.cancel()
        if (left := self.clock.left) is not None and now.window[-1] in now.views:
            self._alarm = self._loop.call_later(left, self._run_out, now.window[-1])

    def _run_out(self, seat: int) -> None:
        if self._now and self.may_choose(seat):
            self.choose(seat, move := safe_move(self._now.views[seat]))
            self._notices.append((self._now.seats[seat].guest, Topic.TIME_RAN_OUT.of(move)))

    def _pass_ahead(self) -> None:
        """Bots journal their passes side by side, not in turn. That could be timed: pace 0 only."""
        now = self._now
        if self._pace or now is None or self.window.left:
            return
        if now.status is Status.PLAYING:
            for seat in now.window:
                is_open = seat in self._bots and seat not in self._sent
                if is_open and self._choices.get(seat) is PASS:
                    self._decide(now, seat)

    def _decide(self, now: Snapshot, seat: int) -> None:
        self._sent.add(seat)
        self._submit(Decide(now.position, seat, self._choices[seat], self._public_name(seat)))

    def _public_name(self, seat: int) -> str:
        """That of the bot in a seat, if one is. A path, a command or settings stay private."""
        if seat not in self._bots:
            return ""
        entry = self._registry.get(self._bots[seat].name)
        return entry.name if BOT_NAME.fullmatch(entry.name) else entry.offered

    def _wait(self) -> float:
        """With no window to wait for, only a bot is slowed to the pace."""
        window = self._now.window if self._now else ()
        return 0.0 if len(window) == 1 and window[0] not in self._bots else self.window.left

    def _seat_bots(self, now: Snapshot) -> None:
        for seat in now.views.keys() - self._bots.keys():
            usual = now.seats[seat].bot or self._autoplay.get(now.seats[seat].guest)
            if name := self._taken.get(seat, usual):
                self._bots[seat] = SeatedBot(self._registry.get(name), secrets.randbits(64))
                if not now.seats[seat].bot:
                    self._bots[seat].observe(self._stories.get(seat, []))

    def _ask_bots(self, now: Snapshot) -> None:
        for seat in self._bots.keys() & set(now.window) - self._thinking.keys():
            if len(legal := now.views[seat].legal) == 1 and legal[0] is PASS:
                self._choices[seat] = PASS
            else:
                self._thinking[seat] = asyncio.create_task(self._think(seat, now))

    async def _think(self, seat: int, now: Snapshot) -> None:
        move = await (bot := self._bots[seat]).choose(now.views[seat])
        if self._is_ranked and bot.faults:
            self._submit(Leave())
        else:
            self._choices[seat] = move
            self.send_soon()

    def _stop_thinking(self) -> None:
        for task in self._thinking.values():
            task.cancel()
        self._thinking = {}

    def _send(self) -> None:
        if self._wait():
            self.send_soon()
        elif due := self._next():
            seat, command = due
            self._sent.add(seat)
            self._submit(command)
            # Proving the move now could be timed, which would hint at it: pace 0 only.
            if seat is None and not self._pace and (now := self._now) and not now.lost:
                self._decide(now, now.window[-1])

    def _next(self) -> tuple[int | None, Command] | None:
        """What this peer would send if the window had run."""
        now = self._now
        if now is None or not now.window or now.status is not Status.PLAYING:
            return None
        active, asked = now.window[-1], now.window[now.answered]
        if asked != active and not now.window_ready:
            if active in self._choices and None not in self._sent:
                return None, Ready(now.position)
        elif asked in now.views.keys() - self._sent and (move := self._answer(asked, active)):
            return asked, Decide(now.position, asked, move, self._public_name(asked))
        return None

    def _answer(self, seat: int, active: int) -> Move | None:
        """Silence in the window is a pass. Only at pace 0 is a bot waited for."""
        must_wait = seat == active or (seat in self._bots and not self._pace)
        return self._choices.get(seat, None if must_wait else PASS)
