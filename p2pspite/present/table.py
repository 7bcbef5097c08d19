"""A person at a session: what they are told, asked and offered, and what is done for them."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from p2pspite.bots.spec import read_spec
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import by_strength
from p2pspite.present import arming, door, status
from p2pspite.present import table_commands as own
from p2pspite.present.assistant import (
    Assistant,
    MoveAhead,
    chosen_in,
    forced_in_words,
    has_moved,
    is_same_turn,
)
from p2pspite.present.game_log import GameLog
from p2pspite.present.lineup import MatchRecord
from p2pspite.present.offers import Offers, Scene, offers
from p2pspite.present.parts import Action, Line, Prompt, SaveRules, numbered
from p2pspite.present.presenter import FrontEnd, Presenter, Question, Then
from p2pspite.present.recap import Recap
from p2pspite.present.tips import Tip, Tips
from p2pspite.present.verbs import why_no_move
from p2pspite.rules import Card, Event, EventKind, Kind, Move, View, Zone
from p2pspite.session import commands
from p2pspite.session.base import Session
from p2pspite.session.decisions import skips_the_up_card, spites_out_of_turn
from p2pspite.session.news import News, Notice, Topic
from p2pspite.session.states import InGame, Lobby, Playing, State, Watching
from p2pspite.session.words import Narrator
from p2pspite.storage.settings import remember, remember_nickname

_GOING_ON = own.GoOn, own.ShowAgain, own.Arm, commands.Choose, commands.Skip, commands.Autoplay
_GO_ON = Prompt("ok", "to go on")
_Found = TypeVar("_Found")


class TablePresenter(Presenter):
    """Stands between a session and a front end, from finding a table to leaving it."""

    def __init__(
        self, front: FrontEnd, session: Session, invitations: door.Invitations | None = None
    ) -> None:
        super().__init__(front)
        self.session, self.invitations = session, invitations
        self.log = GameLog()
        self.recap = Recap()
        self.tips = Tips(is_wanted=front.settings.tips, is_guest=front.is_guest)
        self.assistant = Assistant(session, front.settings.auto_forced, front.acting)
        self.sheet: own.Sheet | None = None
        self.hint: tuple[Move, str] | None = None
        self.upsets = 0  # goes up whenever a reply or a half-made choice has gone stale
        self.has_quit = False  # as against leaving
        self._match = MatchRecord()
        self._keys: dict[str, int] = {}
        self._working = ""
        self._before, self._heard_at = session.state, clock.now()
        self._again: asyncio.Task[None] | None = None
        self._is_paused = False
        session.listen(self._hear)

    def play(self, then: Then) -> None:
        """Show it for as long as its session runs."""

        async def run() -> SpiteError | None:
            try:
                await self.session.run()
            except SpiteError as error:
                return error
            finally:
                if self.invitations:
                    await asyncio.shield(self.invitations.close())
            return None

        def come_back(error: SpiteError | None) -> None:
            self.front.dismiss(self)
            then(error)

        self.front.start(run(), come_back)
        self.front.open(self)

    def attend(self, is_here: bool) -> None:
        self.session.do(commands.Attend(is_here))

    def stop(self) -> None:
        self._stop_showing_again()
        self.session.close()

    # What is shown

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def view(self) -> View | None:
        """The one to draw."""
        return self.recap.past or self.state.view

    @property
    def tip(self) -> Tip | None:
        """At a table that does not wait for it, it gives way to an account, a Spite or malice."""
        is_news = self.recap.has_an_account or self.recap.words.style
        is_covered = self.recap.past or (is_news and not self._is_paused)
        return None if is_covered else self.tips.showing

    @property
    def at_the_door(self) -> door.Door:
        return self.invitations.door if self.invitations else door.Door()

    @property
    def narrator(self) -> Narrator:
        return Narrator.at(self.state)

    @property
    def status(self) -> Line:
        state, view = self.state, self.assistant.view
        line = status.status(state)
        if self._working:
            return Line(self._working, "faint")
        if self.recap.past:
            return Line(f"Again, since your last turn: {self.recap.progress}.", "faint", (_GO_ON,))
        if state.ending and any(self._match.evening_out(state)):
            return line.then(Line("", prompts=(Prompt("even", "for a closer game"),)))
        if self._is_paused and view and view.active != view.seat:
            return Line("The game waits for you.", prompts=(_GO_ON,))
        if view and line.style != "warning" and not chosen_in(state):
            if self.hint:
                return Line(
                    f"Hint: {self.narrator.option(view, self.hint[0])}. {self.hint[1]}", "turn"
                )
            if view.legal and (move := self.assistant.plays_itself(view)):
                return Line(forced_in_words(state, view, move), "turn")
        return line

    @property
    def window_left(self) -> float:
        left = self.state.window_left if isinstance(self.state, Playing) else None
        return self._less_time_passed(left or 0.0)

    @property
    def clock_left(self) -> float | None:
        left = self.state.clock_left if isinstance(self.state, Playing | Watching) else None
        return None if left is None or self.state.ending else self._less_time_passed(left)

    def _less_time_passed(self, left: float) -> float:
        """A state's seconds are from when it came."""
        return max(0.0, left - (clock.now() - self._heard_at))

    # What is offered

    def offers(self) -> Offers:
        front, assistant = self.front, self.assistant
        self._keys = numbered([seated.name for seated in self.state.seats], self._keys)
        return offers(
            Scene(
                self.state,
                assistant.view,
                front.settings.level,
                by_strength(front.registry.entries),
                front.is_guest,
                self.hint[0] if self.hint else None,
                bool(assistant.ahead),
                assistant.armed,
                not self.why_no_guests,
                self.at_the_door,
                self.recap.has_an_account and not front.settings.plain,
                bool(self.tip or self.recap.past),
                self._keys,
                list(self._match.evening_out(self.state)),
                self.log.last_game,
            )
        )

    @property
    def why_no_guests(self) -> str:
        if not self.invitations:
            return "Guests sit at a LAN table. Host one: it can have bots too."
        if not (self.state.seats or self.state.tournament):
            return "You are not at a table yet."
        is_refused = not self.state.table.settings.lending
        return (
            "This table's host has refused lent seats." if is_refused else self.invitations.why_not
        )

    def actions(self) -> Iterable[Action]:
        return self.offers().actions()

    @property
    def moves(self) -> Sequence[Move]:
        """With the Spites that can be asked for between one window and the next."""
        if not (view := self.assistant.view):
            return ()
        is_closed = chosen_in(self.state) or self.state.lesson
        return view.legal or (() if is_closed else spites_out_of_turn(view))

    def playable_view(self) -> View:
        if not (view := self.assistant.view):
            raise SpiteError(why_no_move(self.state))
        return view

    def make(self, move: Move) -> None:
        """One of `moves`."""
        view = self.playable_view()
        if not view.legal:
            self.assistant.add_ahead(MoveAhead(str(move), partial(self._make_later, move)))
        elif skips_the_up_card(view, move) and not self.state.lesson:
            ups = (p for m in view.legal for p in (m.source, m.cover) if p and p.zone is Zone.UP)
            owner = view.players[view.seat if (seat := next(ups).seat) is None else seat]
            words = f"The {owner.up} on {self.narrator.whose(owner.seat)} stack can be played. "
            words += "Store anyway, and end your turn?"
            self.question = Question(words, commands.Choose(move))
        else:
            self.do(commands.Choose(move))

    def do(self, command: commands.Command) -> None:
        front, links = self.front, self.invitations
        if self.sheet is own.Sheet.MENU and not isinstance(command, commands.HostCommand):
            self.sheet = None
        if isinstance(command, _GOING_ON):
            self._go_on()
        match command:
            case own.GoOn():
                pass
            case own.ShowAgain():
                self._again = front.start(self.recap.show_again(front.changed))
            case own.Show(sheet):
                self.sheet = sheet
            case commands.Choose(move):
                self.playable_view()
                self.assistant.choose(move)
            case own.TakeBack():
                front.tell(self.assistant.cancel())
            case own.Arm(cards, is_armed):
                for card in cards:
                    self._arm(card, is_armed)
            case own.AskForHint():
                self._think(self.playable_view())
            case own.TakeHint(move):
                self.hint = None
                if move.kind is not Kind.PASS:
                    self.do(commands.Choose(move))
            case own.LookBack(record, seat, with_review):
                from p2pspite.present.review import open_record

                open_record(self.front, record, seat, with_review=with_review)
            case door.DoorCommand() | commands.Dismiss() if links:
                links.do(command)
                if outcome := door.outcome(command):
                    front.tell(outcome)
                if isinstance(command, door.Invite | door.ChangeCode):
                    self.sheet = own.Sheet.INVITATION
            case SaveRules(rules, use, name):  # at a result, using them would open the next game
                super().do(SaveRules(rules, use if isinstance(self.state, Lobby) else None, name))
            case own.Quit():
                self.has_quit = True
                self.session.close()
            case commands.AddBot(spec) | commands.Autoplay(str(spec)) if read_spec(spec).is_path:
                load = partial(
                    front.registry.admit, spec, is_public=isinstance(command, commands.AddBot)
                )
                self._work("Loading...", load, lambda name: self.session.do(type(command)(name)))
            case _:
                self.session.do(command)
                self._remember(command)
        self._give_a_tip()

    def _remember(self, command: commands.Command) -> None:
        match command:
            case commands.Rename(nickname):
                remember_nickname(nickname)
            case commands.Autoplay(str(bot)) if not isinstance(self.state, InGame):
                self.front.tell(f"{bot} will play for you.")
            case commands.Configure("pace", pace) if not self.state.is_on_lan:
                self.front.tell(f"The pace is {pace:g} s a move.")
                if not self.front.is_guest:
                    remember(pace=pace)

    def _go_on(self) -> None:
        """The person has done with reading."""
        self.tips.showing = None
        self._stop_showing_again()

    def _stop_showing_again(self) -> None:
        if self._again:
            self._again.cancel()
        self.recap.past = None

    def _give_a_tip(self) -> None:
        """Bots on this machine wait while it is read. Line by line it is only said."""
        state = self.state
        while self.front.settings.plain and (tip := self.tips.see(state)):
            self.log.add(Line(f"Tip: {tip.text}", "changed"))
            self.tips.showing = None
        if not self.recap.has_an_account:  # which it would cover
            self.tips.see(state)
        self._pause(bool(self.tips.showing and state.table.settings.pace and not state.is_on_lan))

    def _pause(self, is_paused: bool) -> None:
        if self._is_paused != is_paused:
            self._is_paused = is_paused
            self.session.do(commands.Pause(is_paused))

    def _make_later(self, move: Move) -> bool:
        self.assistant.choose(move)
        return False

    def _arm(self, card: Card, is_armed: bool) -> None:
        if is_armed:
            self.front.tell(f"Your {card} is armed: it plays itself when {arming.trigger(card)}.")
            self.assistant.arm(card)
        else:
            self.assistant.armed.discard(card)
            self.front.tell(f"Your {card} is no longer armed.")

    def _think(self, view: View) -> None:
        from p2pspite.engine.hint import hint

        def show(moment: int, found: tuple[Move, str]) -> None:
            self.hint = found if moment == self.moment else None

        if not view.legal:
            raise SpiteError(why_no_move(self.state))
        self._work("Looking for a hint...", partial(hint, view), partial(show, self.moment))

    def _work(
        self, meanwhile: str, work: Callable[[], _Found], then: Callable[[_Found], None]
    ) -> None:
        async def run() -> _Found:
            try:
                return await self.front.think(self, work)
            finally:
                self._working = ""

        if self._working:
            raise SpiteError("One moment: your last wish is still being worked on.")
        self._working = meanwhile
        self.front.start(run(), then)

    # What happens

    def _hear(self, news: list[News]) -> None:
        before, state = self._before, self.state
        self._before, self._heard_at = state, clock.now()
        events = [item for item in news if isinstance(item, Event)]
        self.log.hear(news, before, state, self.assistant.forced)
        for item in news:
            if isinstance(item, Notice) and item.topic in (Topic.HELD, Topic.HANDED_A_SEAT):
                self.front.tell(item.text)  # it explains a wait, and the log may be out of sight
        if isinstance(state, InGame) and not isinstance(before, InGame):
            self.sheet = None
            self.front.come_back_to(self)
        if state.ending and not before.ending:
            self._match.add(state)
        if events or has_moved(before, state):
            self._move_on(events, before)
        if (state.holdup, state.trouble) != (before.holdup, before.trouble):
            self.upsets += 1  # a reply or a picked card would cover the warning
            if state.holdup.overdue:
                self.front.ring()
        if (view := self.assistant.view) and any(_starts_turn(e, view.seat) for e in events):
            self.front.ring()
        if self.question and not self._would_ask_again(self.question):
            self.question = None
        self.assistant.act()
        self._give_a_tip()
        self.front.changed()

    def _would_ask_again(self, question: Question) -> bool:
        """A yes must mean what the question said."""
        if not question.asked_by:
            return True
        id_, value = question.asked_by
        with suppress(SpiteError):
            if action := self.offered(id_):
                return action.resolve(value) == (question.yes, question.text)
        return False

    def _move_on(self, events: list[Event], before: State) -> None:
        """Drop what was about the old position."""
        view, self.hint = self.state.view, None
        self.moment += 1
        self.upsets += not (is_same_turn(before, self.state) and view and view.active != view.seat)
        if self.question and isinstance(self.question.yes, commands.Choose):
            self.question = None
        self._stop_showing_again()
        self.recap.hear(events, before, self.state, self.assistant.forced)
        if overtaking := self.assistant.move_on(events, before):
            self.log.add(Line(overtaking, "warning"))
            if self in self.front.stack:  # at a shared screen, it would tell of a Spite
                self.front.tell(overtaking, "warning")


def _starts_turn(event: Event, seat: int) -> bool:
    return event.kind is EventKind.TURN and event.seat == seat
