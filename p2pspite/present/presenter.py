"""A presenter decides what one screen shows and offers. A front end holds a stack of them."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.present.parts import (
    MAX_NOTICE,
    Action,
    Call,
    Form,
    Line,
    SaveRules,
    actions_in,
    button,
)
from p2pspite.session.base import Session
from p2pspite.session.commands import Command
from p2pspite.storage.named_rules import save_rules
from p2pspite.storage.settings import Settings

if TYPE_CHECKING:
    from p2pspite.bots.registry import Registry

_Outcome = TypeVar("_Outcome")
Then = Callable[[SpiteError | None], object]  # told why a session failed, if it did


class Question(NamedTuple):
    """It stands between an action and its command, until the person answers."""

    text: str
    yes: Command
    asked_by: tuple[str, str] | None = None  # an action's id, and its value


class Presenter(ABC):
    """One screen's mind. It draws nothing, and knows no key or tap."""

    moment = 0  # goes up whenever what is on offer comes to mean something else

    def __init__(self, front: "FrontEnd") -> None:
        self.front, self.id = front, secrets.token_hex(4)
        self.question: Question | None = None

    @abstractmethod
    def actions(self) -> Iterable[Action]:
        """All that are on offer."""

    def offered(self, id_: str) -> Action | None:
        return next((action for action in self.actions() if action.id == id_), None)

    def take(self, action: Action, value: str = "") -> None:
        command, question = action.resolve(value)
        if question:
            self.question = Question(question, command, (action.id, value))
        else:
            self.do(command)

    def answer(self, yes: bool) -> None:
        question, self.question = self.question, None
        if question and yes:
            self.do(question.yes)

    def do(self, command: Command) -> None:
        match command:
            case Call(run):
                run()
            case SaveRules(rules, use, name):
                saved = save_rules(rules, name)
                if use:
                    self.do(use(saved))
                self.front.tell(f"Saved. You can now choose {saved.name} as the rules of any game.")
            case _:
                command.refuse()

    def attend(self, is_here: bool) -> None:  # noqa: B027 - few care
        """Whether the person can see their screen."""

    def stop(self) -> None:  # noqa: B027
        """It has been closed: end its work."""


class FormPresenter(Presenter):
    """A screen that is one form, which a front end can draw knowing nothing more of it."""

    has_banner = False
    is_read_at_once = False  # then, line by line, it is said and closed

    @abstractmethod
    def form(self) -> Form: ...

    def actions(self) -> Iterable[Action]:
        return actions_in(self.form().items)

    def closing(self) -> Action:
        return button("q", "Close", self.front.dismiss, self, word="close")


class FrontEnd(ABC):
    """One person's open screens, of which the last is shown, and their work in progress."""

    is_guest = False

    def __init__(self, settings: Settings, registry: "Registry") -> None:
        self.settings, self.registry = settings, registry
        self.stack: list[Presenter] = []
        self.reply: Line | None = None  # to the last thing that the person did
        self.thinking = asyncio.Lock()  # so that one person keeps at most one core busy
        self._tasks: set[asyncio.Task[None]] = set()

    @abstractmethod
    def changed(self) -> None:
        """Draw again."""

    @abstractmethod
    def sit(self, session: Session, then: Then = lambda _: None) -> None:
        """Run a session, and show it until it ends."""

    @abstractmethod
    def fail(self, fault: Exception) -> None:
        """Some work has met a fault that nobody foresaw."""

    def ring(self) -> None:  # noqa: B027
        """The table needs the person."""

    def wipe(self) -> None:
        """The screen passes to another person, so nothing that was said may stay on it."""
        self.reply = None

    def open(self, presenter: Presenter) -> None:
        self.stack.append(presenter)
        self.changed()

    def dismiss(self, presenter: Presenter) -> None:
        """Close it, with those that were opened from it."""
        while presenter in self.stack:
            self.stack.pop().stop()
        self.changed()

    def swap(self, old: Presenter, new: Presenter) -> None:
        self.stack[self.stack.index(old)] = new
        self.changed()

    def dismiss_all(self) -> None:
        if self.stack:
            self.dismiss(self.stack[0])

    def come_back_to(self, presenter: Presenter) -> None:
        if presenter in self.stack[:-1]:
            self.dismiss(self.stack[self.stack.index(presenter) + 1])

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Around whatever is done by or for the person: a refusal becomes the reply."""
        try:
            yield
        except SpiteError as error:
            self.tell(str(error), "warning")
        self.changed()

    def tell(self, text: str, style: str = "strong") -> None:
        self.reply = Line(clean(text, MAX_NOTICE), style)

    def fit_to_show(self, words: str) -> str:
        """Words from elsewhere in the program, as this person may be shown them."""
        return words

    def start(
        self, work: Awaitable[_Outcome], then: Callable[[_Outcome], object] = lambda _: None
    ) -> "asyncio.Task[None]":
        """Work in the background. Its refusal becomes the reply."""

        async def run() -> None:
            try:
                with self.acting():
                    then(await working)
            except Exception as fault:
                self.fail(fault)

        working = asyncio.ensure_future(work)
        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: working.cancel())  # if it is cancelled before it begins
        return task

    async def think(self, asker: Presenter, work: Callable[[], _Outcome]) -> _Outcome:
        """In a thread, so that the table does not fall silent. A closed screen loses its turn."""
        async with self.thinking:
            if asker not in self.stack:
                raise asyncio.CancelledError
            return await asyncio.to_thread(work)

    async def finish(self) -> None:
        """Once its screens are closed: wait for their games to be saved."""
        while self._tasks:
            await asyncio.wait(self._tasks)
