"""The model: a move's score is the sum of a learnt weight for each thing that is true of it."""

import json
from pathlib import Path

import numpy as np

from p2pspite import Card, Kind, Move, Zone
from p2pspite.encoding import Encoding

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
VERSION = 1

_GAPS = range(-2, 5)
FEATURES = [
    *(str(kind) for kind in Kind),
    *(f"from {zone}" for zone in (Zone.HAND, Zone.UP, Zone.STORE)),
    *(f"leaves {gap} to {whose} UP" for whose in ("my", "their") for gap in _GAPS),
    *(f"store {gap} below the top" for gap in _GAPS),
    *(f"{card} {when}" for card in Card if card.is_spite for when in ("early", "late")),
    *("spends a wild", "on my way to UP", "on their way to UP", "hand nearly empty"),
    *("store on nothing", "store a twin", "store high", "store one I need", "aimed at me"),
]
_COLUMNS = {name: column for column, name in enumerate(FEATURES)}


def move_features(encoding: Encoding, observation: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """A row of ones and zeros for each action."""
    table = _Table(encoding.split(observation))
    rows = np.zeros((len(actions), len(FEATURES)))
    for row, action in zip(rows, actions, strict=True):
        row[[_COLUMNS[name] for name in table.facts(encoding.moves[action])]] = 1
    return rows


def load_weights() -> np.ndarray:
    saved = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    if saved["version"] != VERSION:
        raise ValueError(f"{WEIGHTS_FILE} is for another version of this model. Train it again.")
    return np.array([saved["weights"].get(name, 0.0) for name in FEATURES])


def save_weights(weights: np.ndarray, path: Path) -> None:
    named = dict(zip(FEATURES, weights.round(3).tolist(), strict=True))
    text = json.dumps({"version": VERSION, "weights": named}, indent=1)
    path.write_text(f"{text}\n", encoding="utf-8")


class _Table:
    """An observation as plain numbers. Seat 0 is the viewer, and seat 1 plays next."""

    def __init__(self, parts: dict[str, np.ndarray]) -> None:
        self.hand = parts["hands"][0].tolist()
        self.up, self.their_up = parts["up"][:2].argmax(axis=1).tolist()
        self.tops = parts["store_tops"][0, :, 0].argmax(axis=1).tolist()
        self.heights = parts["builds"].argmax(axis=1).tolist()
        self.late = parts["stacks"][1].sum() <= 3
        self.closest = max((height for height in self.heights if height < self.up), default=0)

    def facts(self, move: Move) -> list[str]:
        facts = {str(move.kind): True}
        if move.kind in (Kind.PLAY, Kind.WILD):
            facts |= self._building(move)
        elif move.kind is Kind.STORE:
            facts |= self._storing(move.source.card, self.tops[move.target.pile])
        elif move.kind is Kind.SPITE:
            facts[f"{move.source.card} {'late' if self.late else 'early'}"] = True
        elif move.kind is Kind.MALICE:
            facts["aimed at me"] = move.target.seat == 0
        return [name for name, true in facts.items() if true]

    def _building(self, move: Move) -> dict[str, bool]:
        places = [place for place in (move.source, move.cover) if place]
        height = self.heights[move.target.pile] + len(places)
        return {
            **{f"from {place.zone}": True for place in places},
            f"leaves {_clip(self.up - height - 1)} to my UP": True,
            f"leaves {_clip(self.their_up - height - 1)} to their UP": True,
            "spends a wild": move.source.card is not None and move.source.card.is_wild,
            "on my way to UP": self._bridges(height),
            "on their way to UP": height < self.their_up,
            "hand nearly empty": sum(self.hand) <= 2,
        }

    def _bridges(self, height: int) -> bool:
        """Whether the cards in reach would take a pile of this height to the UP card."""
        needed = range(height + 1, min(self.up, Card.WILD))
        missing = sum(not self.hand[value] and value not in self.tops for value in needed)
        return height < self.up and missing <= sum(self.hand[Card.WILD :])

    def _storing(self, card: Card, top: int) -> dict[str, bool]:
        return {
            f"store {_clip(top - card)} below the top" if top else "store on nothing": True,
            "spends a wild": card.is_wild,
            "store a twin": self.hand[card] > 1,
            "store high": card >= 9,
            "store one I need": self.closest < card < self.up,
        }


def _clip(gap: int) -> int:
    return min(max(gap, _GAPS[0]), _GAPS[-1])
