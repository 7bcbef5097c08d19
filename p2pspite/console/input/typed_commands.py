"""What a typed line means: an action that is on offer, a move, or a page of the console's own."""

from collections.abc import Callable, Sequence

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean, did_you_mean, listed
from p2pspite.console import pages
from p2pspite.console.controller import Controller, Page
from p2pspite.console.input import layouts, matching
from p2pspite.present.parts import Action
from p2pspite.present.presenter import Question
from p2pspite.present.table_commands import Quit
from p2pspite.present.tips import HOW_TO_WIN
from p2pspite.present.verbs import IN_PLAY, VERBS, why_not
from p2pspite.present.ways_out import quit_question
from p2pspite.rules import Kind
from p2pspite.session.states import InGame

CHAT_KEYS = ("'", '"', "\u2019")
_KEYS = {"?": "help", "!": "hint", "=": "piles", ".": "skip", "'": "say"}
_ALIASES = _KEYS | {
    "look": "table",
    "chat": "say",
    "start": "deal",
    "kick": "remove",
    "exit": "quit",
    "q": "quit",
}
_AS_TYPED = ("TEXT", "NAME", "BOT", "PLAYER", "GUEST", "WINNER")  # in any layout


def submit(controller: Controller, text: str) -> None:
    """Do what a typed line says."""
    word, argument = _split(text)
    controller.offer, actions, name = None, list(controller.table.actions()), layouts.latin(word)
    name = name if any(action.word == name for action in actions) else _ALIASES.get(name, name)
    name = "review" if name == "hint" and controller.table.offered("review") else name
    name = "wait" if name == "rematch" and controller.table.offered("wait") else name
    named = [action for action in actions if action.word.partition(" ")[0] == name]
    if name in _OWN:
        _OWN[name][1](controller)
    elif name == "say" and not argument and (chat := controller.table.log.chat):
        controller.page = Page("Chat", lambda: [*map(str, chat)])
    elif name == "piles" and argument and controller.state.view:
        show_piles(controller, _seat_named(controller, argument))
    elif found := _find(controller, named, argument):
        action, value = found
        if action.value and not value:
            controller.front.tell(f"{action.label}: {action.value}.")
        else:
            controller.table.take(action, value)
    elif name == "invite" and (why := controller.table.why_no_guests):
        raise SpiteError(why)
    elif named and not (name == "rules" and argument):
        raise SpiteError(f"Type {listed([*dict.fromkeys(f'`{a.id}`' for a in named)], 'or')}.")
    elif why := why_not(controller.state, name):
        raise SpiteError(why)
    elif _is_a_move(controller, move := layouts.as_meant(text, controller.names)):
        controller.type_move(move)
    else:
        words = [*VERBS, *(action.word for action in actions), *_OWN, *map(str, Kind)]
        to_chat = " To chat, start with ' or `say`." if controller.state.is_on_lan else ""
        advice = layouts.advice(word) or did_you_mean(name, words) or f"`help` lists them.{to_chat}"
        raise SpiteError(f"`{clean(word, 20)}` is not a move or a command. {advice}")


def is_text(line: str) -> bool:
    """Whether the line has got past its first word, after which any letters may be meant."""
    return bool(_split(line)[1])


def is_chat(line: str) -> bool:
    return line.lstrip().startswith(CHAT_KEYS)


def completions(controller: Controller, text: str) -> list[str]:
    """The legal moves and the commands that start as typed; else the moves that it could mean."""
    if is_chat(text):
        return []
    typed = " ".join(text.lower().split()) + (" " if text.endswith(" ") else "")
    view = controller.playing
    lines = [*(map(str, view.legal) if view else ()), *_OWN]
    for action in controller.table.actions():
        lines.append(action.word)
        if typed.startswith(action.word):
            lines += [f"{action.word} {option}" for option in action.options]
    found = [line for line in dict.fromkeys(lines) if line.lower().startswith(typed.lstrip())]
    if found or not view:
        return found
    return [str(move) for move in matching.meaning(text, view, controller.names).moves]


def show_piles(controller: Controller, first: int) -> None:
    controller.page = Page(pages.EVERY_PILE, lambda: pages.piles_in_words(controller.state, first))


def ask_to_quit(controller: Controller) -> None:
    """Asking twice is a yes."""
    table = controller.table
    question = quit_question(table.state)
    if question and not (table.question and table.question.yes == Quit()):
        table.question = Question(question, Quit())
    else:
        table.do(Quit())


def _split(text: str) -> tuple[str, str]:
    if is_chat(text):
        return "say", text.lstrip()[1:].strip()
    word, argument, *_ = [*text.split(maxsplit=1), "", ""]
    return layouts.plain_form(word).removeprefix("/"), argument.strip()


def _find(controller: Controller, named: Sequence[Action], typed: str) -> tuple[Action, str] | None:
    """The action that fits what follows the first word, and its value."""
    first, _, rest = typed.partition(" ")
    seconds = {action.word.partition(" ")[2] for action in named}
    second = first.casefold() if first.casefold() in seconds else layouts.as_meant(first)
    if second in seconds - {""}:
        typed = rest.strip()
    else:
        second = "match" if seconds == {"match"} and not typed else ""
    fitting = [a for a in named if a.word.partition(" ")[2] == second and (a.argument or not typed)]
    if not fitting:
        return None
    action = min(fitting, key=lambda each: bool(each.argument) != bool(typed))
    if (
        action.argument == "PLAYER"
        and typed.lstrip("pP").isdecimal()
        and typed not in action.options
    ):
        return action, controller.names[_seat_named(controller, typed)]
    return action, typed if action.argument in _AS_TYPED else layouts.as_meant(typed)


def _seat_named(controller: Controller, who: str) -> int:
    for index, name in enumerate(controller.names):
        if who.casefold() in (name.casefold(), f"p{index + 1}", str(index + 1)):
            return index
    raise SpiteError(f"No such player. Give a name, or a number from 1 to {len(controller.names)}.")


def _is_a_move(controller: Controller, text: str) -> bool:
    view = controller.playing
    fits = view and matching.meaning(text, view, controller.names).moves
    return bool(fits) or matching.is_about_a_move(text)


def _help(controller: Controller) -> None:
    plain = controller.front.settings.plain
    keys = {} if plain else {name: f" (or press {key})" for key, name in _KEYS.items()}

    def lines() -> list[str]:
        in_play = IN_PLAY if isinstance(controller.state, InGame) else {}
        typed = {word: verb.about for word, verb in in_play.items() if word != "take"}
        typed |= {action.id: action.about for action in controller.table.actions() if action.about}
        typed |= {name: about for name, (about, _) in _OWN.items()}
        commands = [
            f"{id_:<22} {about}{keys.get(id_.split()[0], '')}" for id_, about in typed.items()
        ]
        return [HOW_TO_WIN, "", *(pages.TYPING if plain else pages.KEYS), "", *commands]

    controller.page = Page("Help", lines)


def _table(controller: Controller) -> None:
    view = controller.state.view or controller.table.playable_view()
    lines = pages.table_in_words(view, controller.names, controller.state.is_onlooker)
    controller.page = Page("The table", lambda: lines)


def _moves(controller: Controller) -> None:
    line = ", ".join(map(str, controller.table.playable_view().legal)) or "None just now."
    controller.page = Page("Your moves", lambda: [line])


_OWN: dict[str, tuple[str, Callable[[Controller], None]]] = {
    "help": ("this page", _help),
    "table": ("the table in words", _table),
    "moves": ("every move that you can make", _moves),
    "quit": ("close the program; the game can be resumed", ask_to_quit),
}
