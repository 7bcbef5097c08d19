"""The full screen of a session: what each key and click does. `game_drawing` shows the result."""

import time
from contextlib import suppress

from p2pspite.common.errors import SpiteError
from p2pspite.console.controller import Controller
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.drawing.game_drawing import Desk, draw_game
from p2pspite.console.drawing.widgets import Pager
from p2pspite.console.input import hand, layouts, typed_commands
from p2pspite.console.input.choices import Choice, ChoiceList
from p2pspite.console.screens.screen import Screen
from p2pspite.present.assistant import chosen_in
from p2pspite.present.parts import Action, Line
from p2pspite.present.table_commands import GoOn, Sheet, TakeBack
from p2pspite.rules import Kind, Place, Zone
from p2pspite.session.states import Covered, Lobby, Standings

# An Enter too many, on the winning move, must not start the next game.
_REMATCH_AFTER = 0.6
# Nor must the Enter that many type after a y pick a card up.
_ENTER_AFTER_ANSWER = 1.0

_SHORTCUTS = {"?": "help", "f1": "help", "!": "hint", "=": "piles", " ": "hold", ".": "skip"}
_SHOWN_AS = {
    "say": "' chat",
    "hint": "! hint",
    "review": "! review",
    "piles": "= piles",
    "skip": ". skips to your turn",
    "cancel": "Esc takes it back",
    "wait": "`wait` for a seat",
}
_UNLOCKED_KEYPAD = ("end", "pagedown", "home")
_STEPS = {"left": -1, "up": -1, "right": 1, "down": 1}


class GameScreen(Screen):
    """A table on the full screen. It keeps the cursor, and which letter picks which card."""

    def __init__(self, controller: Controller) -> None:
        self.controller, self._table = controller, controller.table
        self.slots: hand.Slots = ()
        self.letters: dict[Place, str] = {}
        self.playable: set[Place] = set()
        self.cursor: Place | None = None
        self.pager: Pager | None = None
        self._standing: ChoiceList | None = None
        self._seen: object = None
        self._over_since: float | None = None
        self._answered_at = -_ENTER_AFTER_ANSWER
        self.update()

    @property
    def offer(self) -> ChoiceList | None:
        return self.controller.offer or (None if self.line else self._standing)

    @property
    def _rematch(self) -> Action | None:
        """What Enter takes at a result."""
        is_due = (
            self._over_since is not None and time.monotonic() > self._over_since + _REMATCH_AFTER
        )
        return self._table.offered("rematch") if is_due else None

    @property
    def _way_back(self) -> Action | None:
        """What Enter takes for one who has cut in at a shared screen, and points at no card."""
        cover = self._table.offered("cover")
        return cover if cover and cover.is_main and not self.cursor else None

    @property
    def _is_catching_up(self) -> bool:
        """Whether this player's last move is still on its way round the table."""
        view = self.controller.playing
        return view is not None and view.active == view.seat and not view.legal

    def draw(self, canvas: Canvas) -> None:
        canvas.animated = self._over_since is not None and not self._rematch
        advice = ""
        if typed_commands.is_chat(self.line):
            advice = "Chat: Enter sends it, and Esc drops it."
        elif self.line:
            advice = " · ".join(self.completions(self.line))
        cards = self.slots, self.letters, self.playable, self.cursor
        acts = self.click, self.take, self.answer, lambda: self.enter("")
        draw_game(canvas, self.controller, Desk(*cards, self.offer, self.pager, advice, *acts))

    def update(self) -> None:
        controller, view = self.controller, self.controller.state.view
        controller.catch_up()
        if page := controller.page:
            self.pager = Pager(page.title, lambda: [Line(text) for text in page.paragraphs()])
            controller.page = None
        if not (controller.state.ending and self._table.offered("rematch")):
            self._over_since = None
        elif self._over_since is None:
            self._over_since = time.monotonic()
        if view and not controller.state.is_onlooker:
            emptied = self.cursor.pile if self.cursor and self.cursor.zone is Zone.HAND else None
            self.slots = hand.arrange(self.slots, view.hand, emptied)
        self.letters = hand.lettered(view, self.slots) if view and controller.playing else {}
        legal = view.legal if view else ()
        moves = [move for move in legal if move.kind is not Kind.STORE]
        self.playable = {place for move in moves for place in (move.source, move.cover) if place}
        if self._seen != (seen := (self._table.moment, bool(legal))):
            self._seen = seen
            self._place_cursor()
            if legal and (place := self._lettered(self.line)) and not controller.offer:
                with suppress(SpiteError):
                    self._pick(place)
        before, self._standing = self._standing, controller.standing_offer()
        if before and self._standing and before.title == self._standing.title:
            keys = [choice.key for choice in self._standing.choices]
            self._standing.index = (
                keys.index(key)
                if before.stepped and (key := before.current.key) in keys
                else self._standing.index
            )
            self._standing.stepped = before.stepped

    def _place_cursor(self) -> None:
        """On the card most likely to be played: the UP card, then a number, then what is stored."""
        view = self.controller.playing
        if not view or view.active != view.seat:
            if not self.controller.offer:
                self.cursor = None
            return
        plain = {move.source for move in view.legal if move.kind is Kind.PLAY}
        stored = {move.source for move in view.legal if move.kind is Kind.STORE}

        def rank(place: Place) -> tuple[bool, bool, bool, int]:
            source = hand.as_source(place)
            is_up = source.zone is Zone.UP and source in self.playable
            is_wild = bool(place.card and place.card.is_wild)
            return is_up, source in plain and not is_wild, source in stored, place.card or 0

        self.cursor = max(self.letters, key=rank, default=None) if plain or stored else None

    def press(self, key: str) -> bool:
        if key == "+" and not self.line and (claim := self._table.at_the_door.claim):
            self._shortcut(f"allow {claim.number}")
            return True
        if self._table.sheet is Sheet.INVITATION:
            self._table.sheet = None
            return True
        if self.pager and self._page_key(key):
            return True
        controller, offer = self.controller, self.offer
        if self._table.question and (advice := layouts.advice(key)):
            # The Y key types the first letter of "no" in Russian, so its place is not enough.
            with controller.acting():
                controller.front.tell(f"{advice} Or click.")
            return True
        if self._table.question:
            # Any other key is a no, so that the y of a typed `play` is never a yes.
            self.answer(key.lower() == "y")
            if key.lower() in ("y", "n"):
                self._answered_at = time.monotonic()
            return key.lower() in ("y", "n") or len(key) > 1
        if key in ("pageup", "wheel-up"):
            self.pager = Pager("The log", lambda: list(self._table.log.lines), from_end=True)
        elif key == "escape":
            self._escape()
        elif typed_commands.is_chat(self.line or (key if self._offers_chat else "")):
            return False
        elif offer and key in _STEPS:
            offer.step(_STEPS[key])
        elif key.isdecimal() and self._may_be_chat:
            return False
        elif offer and (choice := offer.keyed(key)):
            self.take(choice)
        elif offer and (choice := offer.keyed(layouts.digit_on(key))):
            self._point_at(offer, choice, f"`{key}` may be your {choice.key} key")
        elif offer and key in _UNLOCKED_KEYPAD:
            with controller.acting():
                controller.front.tell("For digits on the keypad, turn Num Lock on.")
            return not self.line
        elif key.isdecimal() and self._is_catching_up and (place := self._lettered(self.line)):
            with controller.acting():
                controller.type_move(f"store {hand.as_source(place)} s{key}")
        elif self.line:
            return False
        elif key in _SHORTCUTS:
            self._shortcut(_SHORTCUTS[key])
        elif key in _STEPS:
            self._move_cursor(_STEPS[key])
        else:
            return False
        return True

    @property
    def _offers_chat(self) -> bool:
        """Then a quote starts a line of it, and is not taken for another keyboard's 4."""
        return isinstance(self._table.state, Lobby) and not self.controller.offer

    def _escape(self) -> None:
        controller = self.controller
        is_waiting = chosen_in(controller.state) or self._table.assistant.ahead
        with controller.acting():
            if is_waiting and not controller.offer:
                self._table.do(TakeBack())
            elif self._table.offered("ok") and not controller.offer:
                self._table.do(GoOn())
            controller.form = controller.form if controller.offer else ""
            controller.offer = None

    @property
    def _may_be_chat(self) -> bool:
        """Where people chat, a letter and a digit may start a word such as g2g."""
        return self.controller.state.is_on_lan and self._lettered(self.line) is not None

    def _letter_and_digit(self, text: str) -> Place | None:
        is_pair = self.controller.state.is_on_lan and len(text) == 2 and text[1].isdecimal()
        return self._lettered(text[0]) if is_pair else None

    def _point_at(self, offer: ChoiceList, choice: Choice, why: str) -> None:
        """A guess at the layout must not end a turn by itself."""
        offer.step(offer.choices.index(choice) - offer.index)
        with self.controller.acting():
            self._table.front.tell(f"{why}. Enter takes it: {choice.label}.")

    def _page_key(self, key: str) -> bool:
        """Any key that does not scroll closes the page, and a character goes on to the line."""
        if self.pager and not self.pager.scroll(key):
            self.pager = None
            return layouts.latin(key) in ("escape", "q", "?", "=")
        return True

    def _shortcut(self, command: str) -> None:
        # A space in front of a typed move is only a stray space.
        is_meant = command == "hold" and self._table.window_left
        if command not in ("hold", "skip") or is_meant or self._table.offered(command):
            offer = self.controller.offer
            with self.controller.acting():
                typed_commands.submit(self.controller, command)
            self.controller.offer = offer

    def _move_cursor(self, step: int) -> None:
        if places := list(self.letters):
            if self.cursor in places:
                self.cursor = places[(places.index(self.cursor) + step) % len(places)]
            else:
                playable = (place for place in places if hand.as_source(place) in self.playable)
                self.cursor = next(playable, places[0])
            self._table.front.reply = None

    def _lettered(self, text: str) -> Place | None:
        letter = layouts.latin(text)
        return next((place for place, key in self.letters.items() if key and key == letter), None)

    def edited(self) -> None:
        """A card's letter picks it up at once, and typing on puts it down again."""
        self.controller.offer = None
        with self.controller.acting():
            if place := self._lettered(self.line):
                self._pick(place)
            elif place := self._letter_and_digit(self.line):
                self._pick(place)
                if (offer := self.offer) and (choice := offer.keyed(self.line[1])):
                    offer.step(offer.choices.index(choice) - offer.index)
                    self._table.front.tell(f"Enter takes it: {choice.label}.")
            elif not (typed_commands.is_text(self.line) or layouts.latin(self.line).isascii()):
                self._table.front.tell(layouts.advice(self.line))

    def _pick(self, place: Place) -> None:
        self.cursor = place
        self.controller.pick(hand.as_source(place))

    def take(self, choice: Choice) -> None:
        self.controller.offer, self.line = None, ""
        with self.controller.acting():
            choice.act()
        if (view := self.controller.playing) and view.active != view.seat:
            self.cursor = None

    def enter(self, text: str) -> None:
        controller, place = self.controller, self._lettered(text)
        answered_at, self._answered_at = self._answered_at, -_ENTER_AFTER_ANSWER
        if not text and time.monotonic() < answered_at + _ENTER_AFTER_ANSWER:
            return
        if self._table.sheet is Sheet.INVITATION:
            self._table.sheet = None
        elif self.pager and not text:
            self.pager = None
        elif self._table.question:
            self.answer(False)
        elif paired := self._letter_and_digit(text):
            with controller.acting():
                self._take_by_digit(paired, text[1])
        elif (offer := self.offer) and (not text.strip() or (place and controller.offer)):
            # A letter and Enter only plays: ending the turn takes a key of its own.
            if not place or offer.is_plain or offer.stepped:
                self.take(offer.current)
        else:
            with controller.acting():
                self._enter_afresh(text, place)

    def _take_by_digit(self, place: Place, digit: str) -> None:
        if self._is_catching_up:
            self.controller.type_move(f"store {hand.as_source(place)} s{digit}")
            return
        self._pick(place)
        if (offer := self.controller.offer) and (choice := offer.keyed(digit)):
            self.take(choice)

    def _enter_afresh(self, text: str, place: Place | None) -> None:
        if text.strip() and not place:
            typed_commands.submit(self.controller, text)
        elif rematch := self._rematch:
            self._table.take(rematch)
        elif way := self._table.offered("reveal") or (not place and self._way_back):
            self._table.take(way)
        elif place and self._is_catching_up:
            self.controller.type_move(f"play {hand.as_source(place)}")
        elif place := place or self.cursor:
            self._pick(place)
        elif self._table.offered("ok"):
            self._table.do(GoOn())

    def click(self, place: Place) -> None:
        controller, offer, view = self.controller, self.offer, self.controller.state.view
        if self._table.question or not view:
            return
        target = Place(Zone.SEAT, seat=view.seat) if place.zone is Zone.UP else place
        moves = [move for move in offer.moves if move.target == target] if offer else []
        with controller.acting():
            if len(moves) == 1:
                controller.make(moves[0])
            elif moves:
                controller.offer = controller.offer_of("Which move?", moves)
            elif place == self.cursor and offer and offer.is_plain:
                self.take(offer.current)
            elif place not in self.letters and (
                place.seat is not None or controller.state.is_onlooker
            ):
                typed_commands.show_piles(
                    controller, view.seat if place.seat is None else place.seat
                )
            elif offer and offer.source and place.zone is Zone.BUILD:
                typed_commands.submit(controller, f"play {offer.source} {place}")
            elif place in self.letters:
                self._pick(place)

    def answer(self, yes: bool) -> None:
        with self.controller.acting():
            self._table.answer(yes)

    def interrupt(self) -> None:
        self.pager = self._table.sheet = None
        with self.controller.acting():
            typed_commands.ask_to_quit(self.controller)

    def completions(self, text: str) -> list[str]:
        return typed_commands.completions(self.controller, text)

    def keys(self) -> str:
        state, view = self.controller.state, self.controller.playing
        offered = {action.word for action in self._table.actions()}

        def those(*words: str) -> str:
            return "".join(f"{_SHOWN_AS.get(word, word)} · " for word in words if word in offered)

        if self._table.at_the_door.claim:
            return "+ allows it"
        if self._table.sheet is Sheet.INVITATION:
            return "any key goes back to the table · the code stays good all evening"
        if self._table.question:
            return "y yes · n no"
        if self.pager:
            return Pager.KEYS
        if self.offer and self.controller.offer and len(self.offer.choices) == 1:
            return f"Enter takes it · {those('say')}Esc goes back"
        if self.offer:
            back = "Esc goes back" if self.controller.offer or self.controller.form else "? help"
            return f"a number, or arrows and Enter, or click · {those('review', 'say')}{back}"
        if isinstance(state, Standings):
            return f"? help · PgUp log · {those('review', 'leave')}quit"
        if isinstance(state, Covered):
            first = f"Enter: {way.label} · " if (way := self._table.offered("reveal")) else ""
            return f"{first}`cut` to cut in · {those('skip', 'piles')}? help · Ctrl-C quits"
        if self._way_back:
            return "a Spite's letter · Enter hides your hand · ? help"
        if state.is_onlooker and state.is_on_lan:
            return f"? help · {those('piles', 'who', 'wait', 'review', 'replay')}leave"
        if state.ending:
            first = f"Enter: {rematch.label.lower()} · " if (rematch := self._rematch) else ""
            first += "new match · " if state.table.champion and "new match" in offered else ""
            return f"{first}{those('review', 'replay', 'say')}leave · quit"
        if view and view.active == view.seat:
            ways = "a card's letter, arrows, or click"
            return f"{ways} · {those('hint', 'undo', 'again', 'cover', 'say')}? help"
        return (
            f"{those('review', 'cancel', 'skip', 'piles', 'say')}? help · PgUp log · Ctrl-C quits"
        )
