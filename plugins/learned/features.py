"""Describing each move by what it does. One network then scores them all, whatever their number."""

from collections.abc import Collection, Sequence

import numpy as np

from p2pspite import Card, Kind, Move, Phase, View, Zone

# Each question, and how many answers it has. A larger answer counts as the last.
QUESTIONS = {
    "kind": len(Kind),
    "source": 4,
    "spite": 6,
    "cards lacking to my UP": 6,
    "the same, after": 6,
    "cards lacking to their UP": 6,
    "the same for them, after": 6,
    "wilds, after": 3,
    "hand, after": 5,
    "my stack": 4,
    "their stack": 4,
    "store gap": 9,
    "store depth": 5,
    "stored card": 5,
    "distance to the stored card": 5,
    "completes a pile": 2,
    "stores a twin": 2,
    "out of turn": 2,
    "aimed at me": 2,
}
SIZE = sum(QUESTIONS.values())

_STARTS = dict(zip(QUESTIONS, np.cumsum([0, *QUESTIONS.values()]).tolist(), strict=False))
_SOURCES = [None, Zone.HAND, Zone.STORE, Zone.UP]
_FAR = 4


def move_features(view: View, moves: Collection[Move]) -> np.ndarray:
    """A row of ones and zeros for each move."""
    table, rows = _Table(view), np.zeros((len(moves), SIZE), np.float32)
    for row, move in zip(rows, moves, strict=True):
        answers = table.answers(move).items()
        row[[_STARTS[name] + min(n, QUESTIONS[name] - 1) for name, n in answers]] = 1
    return rows


class _Table:
    def __init__(self, view: View) -> None:
        self.view, self.hand, self.stores = view, view.hand, view.stores
        self.heights = [len(pile) for pile in view.builds]
        self.rival = view.opponents[0] if view.active == view.seat else view.players[view.active]
        self.their_tops = _tops(self.rival.stores)
        self.mine = self._lacking(self.heights, view.up, [*self.hand, *_tops(self.stores)])
        self.theirs = self._lacking(self.heights, self.rival.up, self.their_tops)

    def answers(self, move: Move) -> dict[str, int]:
        view, card = self.view, self.view.card(move)
        hand, stores, heights = list(self.hand), list(self.stores), list(self.heights)
        up, their_up = view.up, self.rival.up
        places = [place for place in (move.source, move.cover) if place]
        for place in places:
            if place.zone is Zone.HAND:
                hand.remove(place.card)
            elif place.zone is Zone.STORE:
                stores[place.pile] = stores[place.pile][:-1]
            else:
                up = None
        found = {}
        if move.kind in (Kind.PLAY, Kind.WILD):
            heights[move.pile] = (heights[move.pile] + len(places)) % view.rules.complete_at
            found["completes a pile"] = int(not heights[move.pile])
        elif move.kind is Kind.STORE:
            found = self._storing(card, stores[move.pile], hand)
            stores[move.pile] += (card,)
        elif move.kind is Kind.SPITE:
            found["spite"] = card - Card.WILD
            if card is Card.SWAP:
                up, their_up = their_up, up
            elif card is Card.SWEEP:
                heights[move.pile] = 0
        return found | {
            "kind": list(Kind).index(move.kind),
            "source": max((_SOURCES.index(place.zone) for place in places), default=0),
            "cards lacking to my UP": self.mine,
            "the same, after": self._lacking(heights, up, [*hand, *_tops(stores)]),
            "cards lacking to their UP": self.theirs,
            "the same for them, after": self._lacking(heights, their_up, self.their_tops),
            "wilds, after": sum(card.is_wild for card in hand),
            "hand, after": len(hand),
            "my stack": view.stack_size // 2,
            "their stack": len(self.rival.stack) // 2,
            "out of turn": int(view.phase is Phase.REACT),
            "aimed at me": int(move.seat == view.seat),
        }

    def _storing(self, card: Card, pile: Sequence[Card], hand: list[Card]) -> dict[str, int]:
        top = self.view.rules.complete_at
        return {
            "store gap": 1 + min(max(pile[-1] - card, -3), 4) + 3 if pile else 0,
            "store depth": len(pile),
            "stored card": 4 if card.is_wild else (card - 1) // 4,
            "distance to the stored card": min((card - 1 - at) % top for at in self.heights),
            "stores a twin": int(card in hand or card in _tops(self.stores)),
        }

    def _lacking(self, heights: list[int], up: Card | None, cards: list[Card]) -> int:
        """The fewest cards, beyond these, that a pile needs before `up` fits."""
        if up is None or up.is_wild:
            return _FAR + 1
        top = self.view.rules.complete_at
        routes = ([(at + n) % top + 1 for n in range((up - 1 - at) % top)] for at in set(heights))
        return min(_FAR, *(sum(value not in cards for value in route) for route in routes))


def _tops(stores: Sequence[Sequence[Card]]) -> list[Card]:
    return [pile[-1] for pile in stores if pile]
