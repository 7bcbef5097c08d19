"""The parts that every screen is made of: lines, actions, and the forms that hold them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import MAX_CHAT, clean, listed
from p2pspite.rules import Rules
from p2pspite.session.commands import Command

MAX_NOTICE = 400
AS_A_PATH: dict[str, Any] = {"most": 1024, "is_exact": True}
_Item = TypeVar("_Item")
Use = Callable[[Any], Command]  # makes a command of an option or a text


class Prompt(NamedTuple):
    """A pointer to an action, which each front end words its own way: type this, or press that."""

    word: str
    purpose: str  # as in "to go on without them"
    value: str = ""


class Line(NamedTuple):
    """Words for a person. They name no key, command or button: `prompts` do that."""

    text: str
    style: str = ""
    prompts: tuple[Prompt, ...] = ()

    def then(self, more: "Line") -> "Line":
        return Line(f"{self.text} {more.text}".strip(), self.style, self.prompts + more.prompts)

    def worded(self, verb: str, name: Callable[[Prompt], str]) -> str:
        """As in "Type `vote` to agree." A prompt with no name is left out."""
        ways = [f"{named} {each.purpose}" for each in self.prompts if (named := name(each))]
        return f"{self.text} {verb} {', or '.join(ways)}.".lstrip() if ways else self.text


class Call(Command, frozen=True):
    """A command for a presenter's own use."""

    run: Callable[[], object]


class SaveRules(Command, frozen=True):
    """Keep house rules under a name, and then `use` them by it."""

    rules: Rules
    use: Use | None
    name: str


def calling(run: Callable[..., object], *first: object) -> Callable[..., Command]:
    """Makes the command that calls `run` with `first`, and then with what it is given."""
    return lambda *given: Call(partial(run, *first, *given))


class Action(Struct, frozen=True):
    """One thing that a person can do now. It is typed in the console, and pressed on a page.

    With `options` it is a choice, with `most` it takes text, and otherwise it is a button.
    """

    word: str  # what is typed
    label: str
    command: Command | Callable[[str], Command]  # given the option or the text
    about: str = ""  # what it does, or for a text what to type
    question: str | Callable[[str], str] = ""  # asked first, since it cannot be undone
    argument: str = ""  # what is typed after the word, as in PLAYER
    options: Sequence[str] = ()
    most: int = 0  # characters. With `options` too, a page offers only those.
    is_exact: bool = False  # its text is a path or a bot's spec, and is not tidied
    value: str = ""  # the option or text that is in force
    confirm: str = ""  # the label that sends its text; with none, it is taken as it is typed
    key: str = ""  # in a list. It is fixed, so that nothing shifts under a finger.
    slot: int = 0  # the same, on the bar under a table
    is_main: bool = False

    @property
    def id(self) -> str:
        return f"{self.word} {self.argument}" if self.argument else self.word

    def resolve(self, value: str = "") -> tuple[Command, str]:
        """The command and the question for that option or text. Raises if it is no option."""
        if not isinstance(command := self.command, Command):
            command = command(value := self._read(value))
        return command, self.question if isinstance(self.question, str) else self.question(value)

    def _read(self, text: str) -> str:
        alike = [option for option in self.options if option.casefold() == text.casefold()]
        if alike:
            return text if text in alike else alike[0]
        if not self.most:
            raise SpiteError(f"Name {listed(list(self.options), 'or')}.")
        if not (text := text if self.is_exact else clean(text, self.most)) and self.confirm:
            raise SpiteError(f"{self.label}: type something first.")
        return text


class Row(NamedTuple):
    """Something in a list, and what can be done with it. The first is the usual thing."""

    text: str
    actions: Sequence[Action]


class Grid(NamedTuple):
    """A table of figures."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None  # the person's own row


class Form(NamedTuple):
    """Things that belong together. One with a `key` can be opened by itself."""

    title: str
    items: "Sequence[Item]"
    key: str = ""
    is_minor: bool = False  # few want it, so it may be folded away


Item = Action | Row | Grid | Form | Line


def actions_in(items: Iterable[Item]) -> Iterator[Action]:
    for item in items:
        if isinstance(item, Action):
            yield item
        elif isinstance(item, Row | Form):
            yield from actions_in(item[1])


def numbered(items: Collection[_Item], before: Mapping[_Item, int]) -> dict[_Item, int]:
    """Each keeps its number for as long as it is listed, so that nothing shifts under a finger."""
    numbers = {item: number for item, number in before.items() if item in items}
    for item in items:
        numbers.setdefault(item, next(n for n in count(1) if n not in numbers.values()))
    return numbers


def button(key: str, label: str, run: Callable[..., object], *given: object, **more: Any) -> Action:
    """One that calls `run` with what is `given`. Outside a table, a label serves as the word."""
    return Action(more.pop("word", label), label, Call(partial(run, *given)), key=key, **more)


def choice(
    key: str, label: str, values: Iterable[Any], now: Any, use: Use, word: str = ""
) -> Action:
    """`values` are shown as they are, unless they are a mapping from the words for each."""
    named = values if isinstance(values, dict) else {str(each): each for each in values}
    shown = next((words for words, value in named.items() if value == now), str(now))
    more: dict[str, Any] = {"argument": "VALUE", "options": list(named), "value": shown}
    return Action(word or label, label, lambda words: use(named[words]), key=key, **more)


def field(key: str, label: str, use: Use, confirm: str = "", **more: Any) -> Action:
    usual: dict[str, Any] = {"word": label, "most": MAX_CHAT, "argument": "TEXT"}
    return Action(label=label, command=use, key=key, confirm=confirm, **usual | more)
