"""A person's moves on a page: what is offered, hints, armed Spites, and why a drop is refused."""

import asyncio
from collections.abc import Callable
from functools import partial

from p2pspite.common.errors import SpiteError
from p2pspite.rules import Card, Kind, Move, Place, View, Zone, moves
from p2pspite.session import arming
from p2pspite.session.assistant import Assistant, MoveAhead
from p2pspite.session.base import Session
from p2pspite.session.decisions import (
    cards_in_reach,
    distinct,
    skips_the_up_card,
    spites_out_of_turn,
    why_not,
)
from p2pspite.session.words import Narrator
from p2pspite.web.forms import Act, Block, Form
from p2pspite.web.table_data import place_name, sources_of, target_of
from p2pspite.web.visitor import Visitor


class Moving:
    def __init__(
        self, visitor: Visitor, session: Session, auto_forced: bool, ask: Callable[[str, Act], None]
    ) -> None:
        self.assistant = Assistant(session, auto_forced, visitor.acting)
        self.hint: tuple[Move, str] | None = None
        self._visitor, self._session, self._ask = visitor, session, ask
        self._is_thinking = False
        self._moment = 0

    def move_on(self) -> None:
        self._moment += 1
        self.hint = None

    def offered(self, form: Form) -> Block:
        """The parts of the table's data that say what can be done."""
        if not (view := self.assistant.view):
            return {}
        state = self._session.state
        possible = view.legal or (() if state.chosen or state.coach else spites_out_of_turn(view))
        narrator, listed = Narrator.at(state), distinct(view, possible)
        form.acts["drop"] = partial(self._explain, view)
        offers = [
            {
                "id": form.offer(f"move {move}", partial(self._make, move)),
                "label": narrator.option(view, move),
                "from": sources_of(move, view.seat),
                "to": target_of(move, view.seat, view.active),
                "listed": move in listed,
                "notable": move.kind is not Kind.STORE or bool(state.coach),
            }
            for move in possible
            if move.kind is not Kind.PASS
        ]
        spites = () if state.coach else {card for card in view.hand if card.is_spite}
        extras = {
            place_name(Place(Zone.HAND, c), view.seat): [self._arming(form, c)] for c in spites
        }
        return {"moves": offers, "extras": extras, "lit": self._hinted(view)}

    def think(self) -> None:
        from p2pspite.engine.hint import hint

        view, moment = self.assistant.view, self._moment

        async def work(view: View) -> None:
            try:
                found = await asyncio.to_thread(hint, view)
            finally:
                self._is_thinking = False
            self.hint = found if moment == self._moment else None

        if view and view.legal and not (self._is_thinking or self.hint):
            self._is_thinking = True
            self._visitor.start(work(view))

    def take_hint(self) -> None:
        hint, self.hint = self.hint, None
        if hint and hint[0].kind is not Kind.PASS:
            self.assistant.choose(hint[0])

    def _hinted(self, view: View) -> list[str]:
        if not self.hint:
            return []
        move = self.hint[0]
        return [
            *sources_of(move, view.seat),
            *filter(None, [target_of(move, view.seat, view.active)]),
        ]

    def _arming(self, form: Form, card: Card) -> Block:
        def arm() -> None:
            self._visitor.tell(f"Your {card} plays itself when {arming.trigger(card)}.")
            self.assistant.arm(card)

        if card in self.assistant.armed:
            return form.button(f"Disarm {card}", partial(self.assistant.armed.discard, card))
        return form.button(f"Arm {card}", arm)

    def _make(self, move: Move) -> None:
        if not (view := self.assistant.view):
            return
        choose = partial(self.assistant.choose, move)
        if not view.legal:  # between one Spite window and the next
            self.assistant.ahead = [MoveAhead(str(move), partial(self._make_later, move))]
        elif skips_the_up_card(view, move) and not self._session.state.coach:
            self._ask(
                f"Your UP card ({view.up}) can be played. Store anyway, and end your turn?", choose
            )
        else:
            choose()

    def _make_later(self, move: Move) -> bool:
        self.assistant.choose(move)
        return False

    def _explain(self, view: View, drop: str) -> None:
        """`drop` is two places that no offered move joins."""
        if self._session.state.coach:
            raise SpiteError("Keep that for a real game. Here, tap what is lit.")
        if view.active != view.seat or not view.legal:
            raise SpiteError("It is not your move.")
        for origin in cards_in_reach(view):
            tries = [moves.play(origin, pile) for pile in range(len(view.builds))]
            tries += [
                moves.store(origin, p) for p in range(len(view.stores)) if origin < moves.FROM_UP
            ]
            for move in tries:
                places = *sources_of(move, view.seat), target_of(move, view.seat, view.active) or ""
                if " ".join(places) == drop and move not in view.legal:
                    raise SpiteError(why_not(view, move))
        raise SpiteError("That card cannot go there.")
