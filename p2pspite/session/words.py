"""Moves, events and endings in plain words."""

from collections.abc import Collection, Iterable, Sequence

from p2pspite.common.text import count, listed
from p2pspite.rules import Card, Event, EventKind, Kind, Move, Place, Reason, Rules, View, Zone
from p2pspite.session.states import State
from p2pspite.session.table import Ending, Presence

WORD_SECONDS = 0.25  # adults read about 240 words a minute

_REASONS = {
    Reason.STACK: "the whole stack is played",
    Reason.STALEMATE: "play had come to a stalemate, so the smallest stack decides",
    Reason.TURN_LIMIT: "the last turn is over, so the smallest stack decides",
    Reason.FORFEIT: "everyone else has left",
    Reason.EXHAUSTED: "the draw pile ran out",
}


def faces(cards: Iterable[Card | None]) -> str:
    return " ".join("?" if card is None else str(card) for card in cards)


def reading_time(text: str) -> float:
    """With a moment to find it."""
    return WORD_SECONDS * (len(text.split()) + 1)


def points_in_words(points: int, rules: Rules) -> str:
    return count(points, "win" if rules.points == (1, 0) else "point")


class Narrator:
    """Speaks to the seat `me`, or with None to an onlooker."""

    def __init__(
        self,
        names: Sequence[str],
        me: int | None,
        voted_off: Collection[int] = (),
        view: View | None = None,
    ) -> None:
        """With `view`, it can say who gets the stack of a partner who leaves."""
        self._names, self._me, self._voted_off, self._view = names, me, voted_off, view

    @staticmethod
    def at(state: State) -> "Narrator":
        off = [seat for seat, each in enumerate(state.seats) if each.presence is Presence.VOTED_OFF]
        return Narrator([seated.name for seated in state.seats], state.own_seat, off, state.view)

    def name(self, seat: int) -> str:
        return "you" if seat == self._me else self._names[seat]

    def whose(self, seat: int) -> str:
        return "your" if seat == self._me else f"{self._names[seat]}'s"

    def does(self, seat: int, verb: str) -> str:
        if seat == self._me:
            return f"You {verb}"
        return f"{self._names[seat]} {'buries' if verb == 'bury' else verb + 's'}"

    def story(self, events: Iterable[Event], active: int | None = None) -> list[tuple[Event, str]]:
        """A sentence for each event worth one. What a move turns up or completes joins it.

        `active` is whose turn it was before them.
        """
        told: list[tuple[Event, str]] = []
        for event in events:
            if (text := self._sentence(event, active)) is None:
                continue
            follows = event.kind in (EventKind.UP, EventKind.COMPLETE)
            if follows and told and told[-1][0].move and told[-1][0].seat == event.seat:
                subject = len(self.name(event.seat or 0))
                told[-1] = told[-1][0], f"{told[-1][1][:-1]}, and{text[subject:]}"
            else:
                told.append((event, text))
        return told

    def _sentence(self, event: Event, active: int | None) -> str | None:
        """One sentence, or None for what the table shows well enough."""
        seat, cards = event.seat, event.cards
        if event.kind is EventKind.LEAVE and seat is not None and seat in self._voted_off:
            return f"The game goes on without {self.name(seat)}.{self._heir(seat)}"
        if self._me in self._voted_off and event.kind in (EventKind.REDEAL, EventKind.DRAW):
            return None
        if event.kind is EventKind.SHUFFLE:
            return f"{count(len(cards), 'card')} go back into the draw pile, shuffled."
        if event.kind is EventKind.REDEAL:
            yours = "" if self._me is None else ", so your hand has changed"
            return f"Every hidden card is dealt afresh{yours}."
        if seat is None:
            return None
        match event.kind:
            case EventKind.MOVE if event.move:
                return self._move(seat, event.move, cards, active)
            case EventKind.DRAW if seat == self._me:
                drawn = listed([*map(_a, cards)]) if all(cards) else count(len(cards), "card")
                return f"You draw {drawn}."
            case EventKind.UP:
                return f"{self.does(seat, 'turn')} up {_a(cards[0])}."
            case EventKind.COMPLETE:
                return f"{self.does(seat, 'complete')} the pile."
            case EventKind.LEAVE:
                return f"{self.does(seat, 'leave')} the game.{self._heir(seat)}"
        return None

    def _heir(self, seat: int) -> str:
        heirs = [each for each in self._view.team(seat)[1:] if each.playing] if self._view else []
        return "".join(f" That stack goes under {self.whose(each.seat)} own." for each in heirs)

    def _from(self, card: Card | None, place: Place | None, article: str = "") -> str:
        named = f"{article} {card}" if article else _a(card)
        if place is None or place.zone is Zone.HAND:
            return named
        if place.seat is not None:
            pile = "stack" if place.zone is Zone.UP else "store pile"
            return f"{named} from {self.whose(place.seat)} {pile}"
        return f"{named} from {'the stack' if place.zone is Zone.UP else 'a store pile'}"

    def _move(self, seat: int, move: Move, cards: Sequence[Card | None], active: int | None) -> str:
        match move.kind:
            case Kind.PLAY:
                return f"{self.does(seat, 'play')} {self._from(cards[0], move.source)}."
            case Kind.WILD:
                wild, cover = self._from(cards[0], move.source), self._from(cards[1], move.cover)
                return f"{self.does(seat, 'play')} {wild} as a Wild, then {cover}."
            case Kind.STORE:
                return f"{self.does(seat, 'store')} {_a(cards[0])}."
            case Kind.SHOW:
                hand = faces(cards) or "it is empty"
                return f"{self.does(seat, 'show')} a hand with no card to store: {hand}."
            case Kind.MALICE:
                stack = self.whose(move.seat)
                return f"Malice! {self.does(seat, 'put')} a card under {stack} stack."
        what = self._aim(move, active, faces(cards[-1:]), len(cards))
        return f"Spite! {self.does(seat, str(move.source))} {what}."

    def _aim(self, move: Move, active: int | None, face: str, height: int) -> str:
        """What a Spite is played at. Its name is the verb."""
        if move.target is None:
            return f"{'the' if active is None else self.whose(active)} turn"
        if move.target.zone is Zone.BUILD:
            return f"a pile of {count(height, 'card')}"
        if move.target.zone is Zone.STORE:
            return f"{self.whose(move.seat)} stored {face}"
        return f"the {face} on {self.whose(move.seat)} stack"

    def option(self, view: View, move: Move, *, is_held: bool = False) -> str:
        """A move that is not yet made, for a list of choices. Its card may be picked up."""
        card = self._from(view.card(move), move.source, "the")
        card = "it" if is_held and not move.cover else card
        match move.kind:
            case Kind.PLAY if (played := view.card(move)) and played.is_wild:
                return f"play {card} as {_a(Card(len(view.builds[move.pile]) + 1))}"
            case Kind.PLAY:
                return f"play {card}"
            case Kind.WILD:
                cover = self._from(view.cover(move), move.cover, "the")
                return f"spend {card} as {_a(Card(len(view.builds[move.pile]) + 1))}, then {cover}"
            case Kind.STORE:
                pile = view.stores[move.pile]
                return f"store {card} on {f'the {pile[-1]}' if pile else 'an empty pile'}"
            case Kind.MALICE:
                return f"{self.name(move.seat)} (stack {len(view.players[move.seat].stack)})"
            case Kind.SPITE:
                return f"{move.source} {self._aim(move, view.active, *_aimed_at(view, move))}"
        return "show your hand" if move.kind is Kind.SHOW else str(move)

    def ending(self, ending: Ending) -> str:
        if ending.reason not in _REASONS:
            return ending.message or f"The game is over: {ending.reason}."
        is_judged = ending.reason is Reason.EXHAUSTED and ending.winner is not None
        why = _REASONS[ending.reason] + (", so the smallest stack decides" if is_judged else "")
        if ending.winners[1:]:
            why = why.replace("the whole stack is", "both stacks are")
        return f"{self.wins(ending.winners)}: {why}. {ending.message}".rstrip()

    def wins(self, winners: Sequence[int]) -> str:
        if len(winners) < 2:
            return self.does(winners[0], "win") if winners else "Nobody wins"
        first, second = sorted(winners, key=lambda seat: seat != self._me)
        return f"{'You' if first == self._me else self._names[first]} and {self._names[second]} win"


def _a(card: Card | None) -> str:
    """With an article, as a bare number would read as a count."""
    return f"{'an' if card in (8, 11) else 'a'} {'card' if card is None else card}"


def _aimed_at(view: View, move: Move) -> tuple[str, int]:
    """The face and the height of the pile at which a Spite is aimed."""
    if move.seat < 0:
        return "", len(view.builds[move.pile]) if move.target else 0
    player = view.players[move.seat]
    return faces([player.up if move.pile < 0 else player.stores[move.pile][-1]]), 0
