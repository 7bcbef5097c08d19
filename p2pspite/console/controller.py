"""What the console adds to a table's presenter: typed moves, and short lists to choose from.

The full screen and the plain mode are two views of one controller.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.console import pages
from p2pspite.console.input import matching
from p2pspite.console.input.choices import Choice, ChoiceList, offer_moves
from p2pspite.console.input.prompts import as_typed
from p2pspite.present import arming, door
from p2pspite.present.assistant import MoveAhead
from p2pspite.present.parts import Action, Form, Item, Line, Row
from p2pspite.present.table import TablePresenter
from p2pspite.present.table_commands import Arm, Sheet, TakeHint
from p2pspite.rules import IllegalMove, Kind, Move, Phase, Place, View
from p2pspite.rules.moves import origin_of
from p2pspite.rules.spites import SPITES
from p2pspite.session.decisions import spites_out_of_turn
from p2pspite.session.states import Lobby, Standings, State


class Page(NamedTuple):
    """A longer text, shown in place of the table."""

    title: str
    paragraphs: Callable[[], list[str]]


class Controller:
    """Turns what is typed or picked into a presenter's actions and moves."""

    def __init__(self, table: TablePresenter) -> None:
        self.table, self.front = table, table.front
        self.offer: ChoiceList | None = None  # that the person has opened
        self.form = ""  # the title of one that they have opened, which stays until Esc
        self.page: Page | None = None
        self._upsets = table.upsets

    @property
    def state(self) -> State:
        return self.table.state

    @property
    def names(self) -> list[str]:
        return [seated.name for seated in self.state.seats]

    @property
    def playing(self) -> View | None:
        """The view, while this person plays the seat."""
        return self.table.assistant.view

    @property
    def status(self) -> Line:
        line, view = door.request(self.table.at_the_door) or self.table.status, self.playing
        words = as_typed(
            line, lambda prompt: any(a.word == prompt.word for a in self.table.actions())
        )
        if view and line.style == "turn" and any(move.kind is Kind.SHOW for move in view.legal):
            words += " Type `show`."
        return Line(words, "strong" if view and line.style == "turn" else line.style)

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Around whatever the person does."""
        self.front.reply = None
        with self.front.acting():
            yield

    def catch_up(self) -> None:
        """Take over what the presenter has for the console, and drop what has gone stale."""
        table = self.table
        if self._upsets != table.upsets:
            self._upsets, self.offer, self.front.reply = table.upsets, None, None
        if table.hint and self.playing:
            words, (move, _), table.hint = table.status.text, table.hint, None
            label = table.narrator.option(self.playing, move)
            take = Choice("", label, partial(table.do, TakeHint(move)), move.target)
            self.offer = ChoiceList(f"{words} Typed, it is `{move}`.", [take], [move])
        if table.sheet in _PAGES:
            title, paragraphs = _PAGES[table.sheet]
            self.page, table.sheet = Page(title, lambda: paragraphs(self.state)), None

    # Moves

    def type_move(self, text: str) -> None:
        view, assistant = self.table.playable_view(), self.table.assistant
        if not view.legal and self._between_decisions(view, text):
            assistant.add_ahead(MoveAhead(text, partial(self._type_later, text)))
            labels = ", ".join(move.label for move in assistant.ahead)
            way_back = "`cancel`" if self.front.settings.plain else "Esc"
            self.front.tell(f"Next: {labels}. {way_back} takes that back.", "faint")
            return
        moves, sure = matching.meaning(text, view, self.names)
        if sure:
            self.make(moves[0])
        elif moves:
            self.offer = self.offer_of("Which move?", moves)
        elif text.strip().lower() != "pass" or view.active == view.seat:
            raise matching.refusal(text, view, self.names[view.active])

    def _type_later(self, text: str) -> bool:
        self.type_move(text)
        return not self.offer

    def _between_decisions(self, view: View, text: str) -> bool:
        """Whether the table is only catching up, so that the move can wait a moment."""
        spites = {str(move.source) for move in spites_out_of_turn(view)}
        return view.active == view.seat or bool(spites & set(matching.words_of(text)))

    def pick(self, source: Place) -> None:
        """Offer what can be done with one of this player's cards."""
        self.offer, view = None, self.table.playable_view()
        offer = self.offer_of("", [m for m in self.table.moves if source in (m.source, m.cover)])
        offer.source = source
        if (card := source.card) and card.is_spite:
            offer.title = offer.title or f"{card}: {SPITES[card].does}."
            for action in self.table.offers().spites:
                if isinstance(arm := action.command, Arm) and action.word.endswith(f" {card}"):
                    label = (
                        f"arm it for when {arming.trigger(card)}" if arm.is_armed else "disarm it"
                    )
                    offer.add(label, partial(self.table.take, action))
        if offer.choices:
            self.offer = offer
        elif view.active != view.seat:
            raise matching.refusal("", view, self.names[view.active])
        elif view.legal:
            raise IllegalMove(matching.why_stuck(view, origin_of(source)))

    def offer_of(self, title: str, moves: Sequence[Move]) -> ChoiceList:
        return offer_moves(title, moves, self.table.playable_view(), self.table.narrator, self.make)

    def make(self, move: Move) -> None:
        if move in self.table.playable_view().legal:
            self.offer = None
            self.table.make(move)
        else:
            self.type_move(str(move))

    # Other actions

    def standing_offer(self) -> ChoiceList | None:
        """The choices that are open without asking: a host's, a tournament's, and malice."""
        if (view := self.playing) and view.phase is Phase.MALICE and view.legal:
            return self.offer_of("", view.legal)
        if not isinstance(self.state, Lobby | Standings):
            self.form = ""
            return None
        offers = self.table.offers()
        items = list(_keyed([*offers.bar, *offers.room]))
        if form := next((f for f in items if isinstance(f, Form) and f.title == self.form), None):
            return ChoiceList(
                f"{form.title}. Esc is done.", [*map(self._choice, _keyed(form.items))]
            )
        first = [self._choice(each) for each in offers.bar if not each.key]
        choices = first + sorted(
            map(self._choice, items), key=lambda each: (each.key == "0", each.key)
        )
        return ChoiceList("", choices) if choices else None

    def _choice(self, item: Action | Form) -> Choice:
        key = item.key if item.key.isdecimal() else ""
        if isinstance(item, Form):
            return Choice(key, item.title, partial(setattr, self, "form", item.title))
        label = f"{item.label}: {item.value}" if item.value else item.label
        return Choice(key, label, partial(self._open, item))

    def _open(self, action: Action) -> None:
        if action.options:
            self.offer = offer = ChoiceList(f"{action.label}: which?", [])
            for option in action.options:
                offer.add(option, partial(self._take_if_still_on, action.id, option))
            offer.index = (
                action.options.index(action.value) if action.value in action.options else 0
            )
        elif action.most:
            self.front.tell(f"Type `{action.id}`.")
        else:
            self.table.take(action)

    def _take_if_still_on(self, action_id: str, value: str) -> None:
        """A list stays as it was opened, and the table may have changed under it."""
        if not (action := self.table.offered(action_id)):
            raise SpiteError("That is no longer on offer.")
        self.table.take(action, value)


def _keyed(items: Sequence[Item]) -> Iterator[Action | Form]:
    for item in items:
        if isinstance(item, Action | Form) and item.key:
            yield item
        elif isinstance(item, Form | Row):
            yield from _keyed(item[1])


_PAGES: dict[Sheet | None, tuple[str, Callable[[State], list[str]]]] = {
    Sheet.RULES: ("The rules", pages.rules_in_words),
    Sheet.PILES: (pages.EVERY_PILE, pages.piles_in_words),
    Sheet.COMPANY: ("Who is here", pages.company_in_words),
    Sheet.FAIRNESS: ("Is it fair?", pages.fairness_in_words),
}
