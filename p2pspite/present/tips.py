"""What a new player is told, each thing once and as it comes up, and how fast their bots play."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from p2pspite.present.how_to_play import wilds_in_words
from p2pspite.rules import Place, Zone
from p2pspite.session.states import READING_PACE, Playing, State
from p2pspite.session.table import Setup
from p2pspite.storage.home import home
from p2pspite.storage.settings import Settings, is_chosen, load_settings

HOW_TO_WIN = (
    "Empty your stack to win. Play cards on the piles in the middle, counting up from 1. "
    "Storing a hand card ends your turn."
)

_WINDOW = "window"  # the subject of the one tip that holds only in another's turn
_FIRST_GAMES = 2
_FIRST_PACES = (READING_PACE, READING_PACE, 2.0, 2.0)  # by the number of games played


class Tip(NamedTuple):
    """Something worth knowing, and the person's own card that it is about."""

    text: str
    about: Place | None = None


class Tips:
    """One tip is up at a time, until it is put away."""

    def __init__(self, *, is_wanted: bool, is_guest: bool) -> None:
        self.showing: Tip | None = None
        self._is_wanted = is_wanted and (is_guest or is_newcomer())
        self._given = ["goal"] if not is_guest and _how_many("records") else []

    def see(self, state: State) -> Tip | None:
        """Gives a tip that has just gone up."""
        if not isinstance(state, Playing) or state.own.autoplay:
            self.showing = None
            return None
        if self._given[-1:] == [_WINDOW] and state.view.active == state.view.seat:
            self.showing = None
        if not self.showing:
            for subject, tip in self._bearing_on(state):
                if subject not in self._given:
                    self._given.append(subject)
                    self.showing = tip
                    return tip
        return None

    def _bearing_on(self, state: Playing) -> Iterator[tuple[str, Tip]]:
        view, rules = state.view, state.view.rules
        spite = next((m.source for m in view.legal if m.source and view.active != view.seat), None)
        if spite and state.own.setup is Setup.PRACTICE:
            words = f"Your {spite} is a Spite: you could play it here, before they move."
            yield _WINDOW, Tip(words, spite)
        if not self._is_wanted or state.own.setup not in (Setup.BOTS, Setup.LAN):
            return
        yield "goal", Tip(HOW_TO_WIN, Place(Zone.UP))
        if partner := view.partner:
            words = (
                f"{state.seats[partner.seat].name} is your partner. You can play their stack card "
                "and store piles too, and you win together when both stacks are empty."
            )
            yield "partner", Tip(words, Place(Zone.UP, seat=partner.seat))
        if spite and (state.window_left or not state.is_on_lan):
            words = "is a Spite: you can play it now, in their turn. Or keep it for later."
            yield _WINDOW, Tip(f"Your {spite} {words}", spite)
        for card in view.hand:
            if card in rules.red and not card.is_wild:
                words = f"Your {card} is a red card: it can be played, but never stored."
                yield "red", Tip(words, Place(Zone.HAND, card))
            if card.is_wild:
                yield "wild", Tip(wilds_in_words(rules), Place(Zone.HAND, card))


def is_newcomer() -> bool:
    return _games_played() < _FIRST_GAMES


def usual_level(settings: Settings) -> str:
    return "easy" if is_newcomer() and not is_chosen("level") else settings.level


def pace_against_bots(own: float | None = None) -> float:
    """Slow enough to read in a person's first games, unless they or the game have their `own`."""
    if own is not None:
        return own
    if is_chosen("pace") or (played := _games_played()) >= len(_FIRST_PACES):
        return load_settings().pace
    return _FIRST_PACES[played]


def _games_played() -> int:
    return max(0, _how_many("records") - _how_many("unfinished"))


def _how_many(folder: str) -> int:
    with suppress(OSError):
        return len(list((home() / folder).iterdir()))
    return 0
