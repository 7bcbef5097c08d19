"""A session line by line, for screen readers and dumb terminals."""

import asyncio
import sys
from dataclasses import replace

from p2pspite.console import pages
from p2pspite.console.controller import Controller
from p2pspite.console.drawing.qr_code import qr_rows
from p2pspite.console.drawing.room import room_lines
from p2pspite.console.drawing.standings import standings_in_words
from p2pspite.console.input import layouts, typed_commands
from p2pspite.console.input.choices import ChoiceList
from p2pspite.console.input.open_choices import standing_offer
from p2pspite.console.screens.detour import Detour
from p2pspite.console.screens.plain_terminal import converse, say
from p2pspite.console.status import status
from p2pspite.rules import Kind, Phase, View
from p2pspite.session.decisions import distinct
from p2pspite.session.table_state import Stage
from p2pspite.session.table_words import (
    can_ask_for_rematch,
    can_queue,
    company,
    game_summary,
    score,
    waiting_line,
)
from p2pspite.web.lending import Lending


class PlainGame:
    """Says each thing once, when it changes."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._said: dict[str, object] = {}
        self._lists: dict[str, list[str]] = {}
        self._detour = Detour(controller)
        self._practising: PlainGame | None = None
        controller.log.on_line = say
        controller.on_change = self._changed
        if controller.settings.bell:
            controller.on_my_turn = lambda: print(end="\a")

    async def run(self) -> None:
        session = self._controller.session
        say("Spite & Malice. Type `help` for help, and `quit` to stop.")
        asyncio.get_running_loop().call_later(0, self._changed)
        await converse(self._controller.run(), self._enter, self._interrupt, session.close)

    def _enter(self, text: str) -> None:
        controller = self._controller
        if practice := self._practice():
            practice._enter(text)
            return
        if viewer := self._detour.viewer:
            viewer.hear(text)
            self._practice()
            return
        offer = controller.offer or standing_offer(controller)
        for topic in ("reply", "offer"):
            self._said.pop(topic, None)
        with controller.acting():
            if controller.question and (advice := layouts.advice(text)):
                controller.tell(f"{advice} Type y or n.")
            elif controller.question:
                controller.answer(layouts.latin(text) in ("y", "yes"))
            elif offer and (choice := offer.keyed(layouts.as_meant(text))):
                controller.offer = None
                choice.act()
            elif text:
                typed_commands.submit(controller, text)
            elif controller.offer and controller.offer.is_plain:
                controller.offer.current.act()
            else:
                controller.offer = None
                self._said.clear()
                self._lists.clear()

    def _practice(self) -> "PlainGame | None":
        """The game that is being played on from a review, if one is."""
        if not (self._detour.viewer and (practice := self._controller.practice)):
            return None
        if not self._practising or self._practising._controller is not practice:
            self._practising = PlainGame(practice)
        return self._practising

    def _interrupt(self) -> None:
        with self._controller.acting():
            self._controller.ask_to_quit()

    def _once(self, topic: str, lines: list[str], occasion: object = None) -> None:
        if self._said.get(topic) != (lines, occasion):
            self._said[topic] = (lines, occasion)
            say(*lines)

    def _additions(self, topic: str, lines: list[str]) -> None:
        """Only the new lines of a list; all of it if it has shrunk."""
        before = self._lists.get(topic, [])
        self._lists[topic] = lines
        say(*(line for line in lines if line not in before or len(lines) < len(before)))

    def _changed(self) -> None:
        controller, state = self._controller, self._controller.state
        if page := controller.page:
            controller.page = None
            say(f"{page.title}:", *page.paragraphs())
        if controller.is_inviting:
            controller.is_inviting = False
            _say_invitation(controller.lending)
        if (viewer := self._detour.viewer) and self._said.get("replay") is not viewer:
            self._said["replay"] = viewer
            viewer.introduce()
        if (tournament := state.tournament) and state.stage is Stage.STANDINGS:
            command = tournament.join_command if not tournament.round else ""
            self._once("entering", [f"To enter: {command}"] if command else [])
            self._additions("standings", standings_in_words(replace(tournament, winners=())))
        if state.stage is Stage.LOBBY or (state.stage is Stage.WATCHING and not state.view):
            self._additions("room", [line.text for line in room_lines(state) if line.text])
        self._once("coach", [state.coach] if state.coach else [])
        self._say_status()
        self._once("reply", [controller.reply.text] if controller.reply else [])
        standing = None if controller.offer else standing_offer(controller)
        self._additions("standing", _listing(standing) if standing else [])
        self._once("offer", _listing(controller.offer) if controller.offer else [])
        question = controller.question
        self._once("question", [f"{question.text} Type y or n."] if question else [])

    def _say_status(self) -> None:
        controller, state, view = self._controller, self._controller.state, self._controller.playing
        if state.ending is not None:
            starts_anew = state.champion and not (state.waiting_for or state.is_onlooker)
            way = "`wait`" if can_queue(state) else "`new match`" if starts_anew else ""
            way = "`rematch`" if can_ask_for_rematch(state) else way
            ways = (
                f"Type {way} or `quit`." if way else "Type `quit` to stop." * (not state.tournament)
            )
            review = "Type `review` to see what you could have done better." * (not state.coach)
            self._once("summary", [f"{game_summary(state)} {review}".strip()])
            self._once("status", [status(controller).text, f"{score(state)} {ways}".strip()])
            self._once("company", company(state))
        elif (
            not view
            or waiting_line(state)
            or state.progress
            or (state.chosen and view.active != view.seat)
        ):
            self._once("status", [status(controller).text])
        elif view.active != view.seat:
            spites = sorted({str(move.source) for move in view.legal if move.source})
            could = f" You can play or `arm`: {', '.join(spites)}." if spites else ""
            turn = f"{controller.narrator.whose(view.active)} turn.{could}"
            if self._said.get("turn") != view.turn:
                self._said["turn"] = view.turn
                self._once("status", [turn], view.turn)
        elif view.legal and not controller.assistant.plays_itself(view):
            self._once("table", self._table(view), view.turn)
            self._once("status", [self._prompt(view)], controller.moment)

    def _table(self, view: View) -> list[str]:
        """Everything at the start of a turn, and after that only what a move can change."""
        if self._said.get("turn") != view.turn:
            self._said["turn"] = view.turn
            names = self._controller.names
            say(*(pages.player_in_words(p, names[p.seat]) for p in view.opponents))
        return pages.table_in_words(view, self._controller.names)[len(view.opponents) :]

    def _prompt(self, view: View) -> str:
        if view.phase is Phase.MALICE:
            return status(self._controller).text
        plays = [str(move) for move in distinct(view, view.legal) if move.kind is not Kind.STORE]
        stores = [move for move in view.legal if move.kind is Kind.STORE]
        ways = [f"Moves: {', '.join(plays)}."] if plays else []
        ways += [f"To end it, store a card, as in `{stores[0]}`."] if stores else []
        clock = [f"You have {limit:g} s."] if (limit := self._controller.state.clock) else []
        return " ".join(["Your turn.", *clock, *ways])


def _say_invitation(lending: Lending) -> None:
    link = lending.link
    say(*lending.advice, "For another guest, type `invite` again. The link, and then its QR code:")
    rows = qr_rows(link) if "utf" in (sys.stdout.encoding or "").lower() else []
    print(link, *rows, sep="\n", flush=True)


def _listing(offer: ChoiceList) -> list[str]:
    lines = [offer.title] if offer.title else []
    for choice in offer.choices:
        if choice.key:
            lines.append(f"{choice.key}: {choice.label}")
        elif choice is offer.choices[0]:
            lines.append(f"Enter: {choice.label}" if offer.moves else f"Type `{choice.label}`, or:")
    unlisted = len(offer.choices) - len(lines) + bool(offer.title)
    return lines + [f"And {unlisted} more: `moves` lists them."] * (unlisted > 0)
