"""Guessing the hidden cards, in a way that fits everything a seat knows."""

import random
from typing import NamedTuple

from p2pspite.rules.cards import FACE, serial, spread
from p2pspite.rules.game import Game
from p2pspite.rules.lookup import MEMBERS

_ATTEMPTS = 100


class _Group(NamedTuple):
    """The unknown cards of one batch."""

    counts: list[int]
    limited: list[tuple[int, tuple[int, ...]]]  # cards, and the faces that forced moves rule out
    free: list[int]
    slack: int  # by how many cards `counts` is only an upper bound


class Sampler:
    """Works out once what a partly known game allows, then draws full games from that."""

    def __init__(self, known: Game) -> None:
        self._known = known
        cards = known.cards()
        self._unknown = _less_known(list(known.rules.totals(known.seats)), cards)
        barred = {
            card: MEMBERS[values]
            for seat, hand in enumerate(known.hands)
            for card in hand
            if not card & FACE and (values := known.lacks(seat, serial(card)))
        }
        self._groups = []
        for batch in known.batches:
            members = batch.among(cards)
            limited = [(card, barred[card]) for card in members if card in barred]
            # The most limited card picks first, which makes every fitting deal equally likely.
            limited.sort(key=lambda pair: -len(pair[1]))
            free = [card for card in members if not card & FACE and card not in barred]
            counts = _less_known(list(batch.counts), members)
            if size := len(limited) + len(free):
                self._groups.append(_Group(counts, limited, free, sum(counts) - size))
        self._groups.sort(key=lambda group: group.slack)

    def sample(self, rng: random.Random) -> Game:
        # Mixed batches give only bounds, so an early guess can leave too little for a later one.
        # If that keeps happening, the bounds give way.
        attempts = 0
        while (guess := self._faces(rng, strict=attempts < _ATTEMPTS)) is None:
            attempts += 1
        return self._dealt(guess, rng)

    def try_sample(self, rng: random.Random) -> Game | None:
        """For a game that came from text, which no deal may fit."""
        for attempt in range(2 * _ATTEMPTS):
            if (guess := self._faces(rng, strict=attempt < _ATTEMPTS)) is not None:
                return self._dealt(guess, rng)
        return None

    def _dealt(self, faces: dict[int, int], rng: random.Random) -> Game:
        game = self._known.copy()
        game.replace_hidden(lambda pile: tuple([card | faces.get(card, 0) for card in pile]))
        game.seed = rng.getrandbits(64)
        return game

    def _faces(self, rng: random.Random, strict: bool) -> dict[int, int] | None:
        left = self._unknown.copy()
        faces: dict[int, int] = {}
        for counts, limited, free, slack in self._groups:
            pool = spread([*map(min, counts, left)] if strict or not slack else left)
            picked = []
            for card, barred in limited:
                allowed = [face for face in pool if face not in barred]
                if not allowed and (strict or not pool):
                    return None
                faces[card] = face = rng.choice(allowed or pool)
                picked.append(face)
                pool.remove(face)
            if len(pool) < len(free):
                return None
            rest = rng.sample(pool, len(free))
            faces.update(zip(free, rest, strict=True))
            for face in picked + rest:
                left[face] -= 1
        return faces


def _less_known(counts: list[int], cards: list[int]) -> list[int]:
    for card in cards:
        if card & FACE:
            counts[card & FACE] -= 1
    return counts
