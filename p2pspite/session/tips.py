"""What the tutorial leaves out, each said once as it comes up in a person's first games."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from p2pspite.common.text import listed
from p2pspite.rules import Kind, View
from p2pspite.session.decisions import is_forced
from p2pspite.session.table_state import TableState
from p2pspite.storage.home import home

HOW_TO_WIN = (
    "Empty your stack (its top card is UP) to win. Build piles go up from 1: play on them from "
    "UP, hand or store piles. Storing a hand card ends your turn."
)

_FIRST_GAMES = 2


def is_newcomer() -> bool:
    with suppress(OSError):
        return len(list(islice((home() / "records").iterdir(), _FIRST_GAMES))) < _FIRST_GAMES
    return True


def tips_for(state: TableState, view: View) -> Iterator[tuple[str, str]]:
    """The subject and the words of each that bears on the position."""
    rules = view.rules
    if view.active != view.seat:
        if view.legal and state.window_left:
            yield (
                "window",
                (
                    "You can play your Spite before any move of theirs, while the countdown runs. "
                    "`hold` gains five seconds. If you do nothing, you keep the card."
                ),
            )
        return
    if any(move.kind is Kind.SHOW for move in view.legal):
        yield (
            "show",
            (
                "With no card to store, you `show` your hand to end the turn. A hand of exactly "
                f"{rules.hand_size} is then discarded."
            ),
        )
    reds = [card for card in view.hand if card in rules.red and not card.is_wild]
    if reds and not is_forced(view):
        yield "red", f"Your {reds[0]} is a red card: it can be played, but never stored."
    if rules.wild_never and any(card.is_wild for card in view.hand):
        never = listed([str(value) for value in rules.wild_never], "or")
        cover = ", and must be covered at once" * rules.wild_needs_cover
        yield "wild", f"A Wild is any number but {never}{cover}."
