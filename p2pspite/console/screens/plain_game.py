"""A table line by line, for screen readers and dumb terminals."""

import sys
from dataclasses import replace

from p2pspite.console import pages
from p2pspite.console.controller import Controller
from p2pspite.console.drawing.qr_code import qr_rows
from p2pspite.console.drawing.room import lesson_in_words, room_lines
from p2pspite.console.drawing.standings import standings_in_words
from p2pspite.console.input import layouts, typed_commands
from p2pspite.console.input.choices import ChoiceList
from p2pspite.console.input.prompts import as_typed
from p2pspite.console.screens.plain_terminal import say
from p2pspite.console.screens.screen import Dialogue
from p2pspite.present.assistant import chosen_in
from p2pspite.present.door import Door, advice
from p2pspite.present.game_log import last
from p2pspite.present.lobby import company, score
from p2pspite.present.status import game_summary, waiting_line
from p2pspite.present.table_commands import Sheet
from p2pspite.rules import Kind, Phase, View
from p2pspite.session.decisions import distinct
from p2pspite.session.states import InGame, Lobby, Standings, Watching

_LINES_AGAIN = 8


class PlainGame(Dialogue):
    """Says each thing once, when it changes."""

    def __init__(self, controller: Controller) -> None:
        self._controller, self._table = controller, controller.table
        self._said: dict[str, object] = {}
        self._lists: dict[str, list[str]] = {}
        self._lines_said = self._chat_said = 0
        if not self._table.state.own.is_shared or self._table.state.own_seat is None:
            say("Spite & Malice. Type `help` for help, and `quit` to stop.")

    def hear(self, text: str) -> None:
        controller, table = self._controller, self._table
        offer = controller.offer or controller.standing_offer()
        for topic in ("reply", "offer"):
            self._said.pop(topic, None)
        with controller.acting():
            if table.question and (advice := layouts.advice(text)):
                table.front.tell(f"{advice} Type y or n.")
            elif table.question:
                table.answer(layouts.latin(text) in ("y", "yes"))
            elif offer and (choice := offer.keyed(layouts.as_meant(text))):
                controller.offer = None
                choice.act()
            elif text:
                typed_commands.submit(controller, text)
            elif controller.offer and controller.offer.is_plain:
                choice, controller.offer = controller.offer.current, None
                choice.act()
            else:
                controller.offer, controller.form = None, ""
                self._said.clear()
                self._lists.clear()

    def interrupt(self) -> None:
        with self._controller.acting():
            typed_commands.ask_to_quit(self._controller)

    def recite(self, *, afresh: bool) -> None:
        controller, table, state = self._controller, self._table, self._table.state
        controller.catch_up()
        if afresh and state.own.is_shared:  # the screen has been wiped
            self._said.clear()
            self._lines_said = max(0, table.log.added - _LINES_AGAIN)
        self._say_the_news()
        if page := controller.page:
            controller.page = None
            say(f"{page.title}:", *page.paragraphs())
        if table.sheet is Sheet.INVITATION:
            table.sheet = None
            _say_invitation(table.at_the_door)
        if (tournament := state.tournament) and isinstance(state, Standings):
            command = tournament.join_command if not tournament.round else ""
            self._once("entering", [f"To enter: {command}"] if command else [])
            self._additions("standings", standings_in_words(replace(tournament, winners=())))
        if isinstance(state, Lobby) or (isinstance(state, Watching) and not state.view):
            self._additions("room", [line.text for line in room_lines(state) if line.text])
        self._once("coach", [lesson_in_words(state.lesson, plain=True)] if state.lesson else [])
        self._say_status()
        self._once("reply", [table.front.reply.text] if table.front.reply else [])
        standing = None if controller.offer else controller.standing_offer()
        self._additions("standing", _listing(standing) if standing else [])
        self._once("offer", _listing(controller.offer) if controller.offer else [])
        self._once("question", [f"{table.question.text} Type y or n."] if table.question else [])

    def _say_the_news(self) -> None:
        log = self._table.log
        say(*(as_typed(line) for _, line in last(log.lines, 0, log.added - self._lines_said)))
        say(*(str(said) for _, said in last(log.chat, 0, log.said - self._chat_said)))
        self._lines_said, self._chat_said = log.added, log.said

    def _once(self, topic: str, lines: list[str], occasion: object = None) -> None:
        if self._said.get(topic) != (lines, occasion):
            self._said[topic] = (lines, occasion)
            say(*lines)

    def _additions(self, topic: str, lines: list[str]) -> None:
        """Only the new lines of a list; all of it if it has shrunk."""
        before = self._lists.get(topic, [])
        self._lists[topic] = lines
        say(*(line for line in lines if line not in before or len(lines) < len(before)))

    def _say_status(self) -> None:
        controller, state, view = self._controller, self._table.state, self._controller.playing
        is_shuffling = isinstance(state, InGame) and state.progress
        has_a_spite_ready = view and view.active != view.seat and chosen_in(state)
        if state.ending:
            ways = [f"`{w}`" for w in ("rematch", "new match", "wait") if self._table.offered(w)]
            go_on = f"Type {ways[0]} or `quit`." if ways else "Type `quit` to stop."
            review = "" if state.lesson else "Type `review` to see what you could have done better."
            self._once("summary", [f"{game_summary(state)} {review}".strip()])
            ending = score(state) if state.tournament else f"{score(state)} {go_on}"
            self._once("status", [controller.status.text, ending.strip()])
            self._once("company", [line.text for line in company(state)])
        elif view and state.own.is_shared and view.active != view.seat:
            self._once(
                "status", [*pages.table_in_words(view, controller.names), controller.status.text]
            )
        elif not view or waiting_line(state) or is_shuffling or has_a_spite_ready:
            self._once("status", [controller.status.text])
        elif view.active != view.seat:
            spites = sorted({str(move.source) for move in view.legal if move.source})
            could = f" You can play or `arm`: {', '.join(spites)}." if spites else ""
            if self._said.get("turn") != view.turn:
                self._said["turn"] = view.turn
                self._once(
                    "status", [f"{self._table.narrator.whose(view.active)} turn.{could}"], view.turn
                )
        elif view.legal and not self._table.assistant.plays_itself(view):
            self._once("table", self._position(view), view.turn)
            self._once("status", [self._prompt(view)], self._table.moment)

    def _position(self, view: View) -> list[str]:
        """Everything at the start of a turn, and after that only what a move can change."""
        names = self._controller.names
        if self._said.get("turn") != view.turn:
            self._said["turn"] = view.turn
            say(*(pages.player_in_words(p, names[p.seat]) for p in view.opponents))
        return pages.table_in_words(view, names)[len(view.opponents) :]

    def _prompt(self, view: View) -> str:
        if view.phase is Phase.MALICE:
            return self._controller.status.text
        plays = [str(move) for move in distinct(view, view.legal) if move.kind is not Kind.STORE]
        stores = [move for move in view.legal if move.kind is Kind.STORE]
        ways = [f"Moves: {', '.join(plays)}."] if plays else []
        ways += [f"To end it, store a card, as in `{stores[0]}`."] if stores else []
        limit = self._table.state.table.settings.clock
        return " ".join(["Your turn.", *([f"You have {limit:g} s."] if limit else []), *ways])


def _say_invitation(door: Door) -> None:
    link = door.link
    say(*advice(door), "The link, and then its QR code:")
    rows = qr_rows(link) if "utf" in (sys.stdout.encoding or "").lower() else []
    print(link, *rows, sep="\n", flush=True)


def _listing(offer: ChoiceList) -> list[str]:
    lines = [offer.title.replace("Esc is done", "An empty line is done")] if offer.title else []
    for choice in offer.choices:
        if choice.key:
            lines.append(f"{choice.key}: {choice.label}")
        elif choice is offer.choices[0]:
            lines.append(
                f"Enter: {choice.label}" if offer.moves else f"Type `{choice.label.lower()}`, or:"
            )
    if offer.moves and (unlisted := len(offer.choices) - len(lines) + bool(offer.title)) > 0:
        lines.append(f"And {unlisted} more: `moves` lists them.")
    return lines
