"""Keys, shuffles, shares and denials, from docs/protocol/log.md and cryptography.md."""

import itertools
import secrets
from dataclasses import dataclass, field

from harness.crypto import second_client as provers
from harness.crypto.second_client import G, digest, point, randoms, total
from harness.second_client.log import EPOCH
from harness.second_client.shuffle_proof import elements, shuffle_holds

WILDS = ["wild", "stop", "steal", "swap", "bury", "sweep"]
FACES = {name: face for face, name in enumerate([*map(str, range(1, 14)), *WILDS], 1)}
POINTS = {name: point(b"face", face) for name, face in FACES.items()}
NAMES = {face_point: name for name, face_point in POINTS.items()}


@dataclass(eq=False)
class Card:
    serial: int
    a: bytes
    b: bytes  # Less the shares given so far.
    name: str | None = None  # If this peer knows it.
    givers: set = field(default_factory=set)
    denied: set = field(default_factory=set)

    @property
    def is_open(self):
        return len(self.givers) == 2


def commitment(game_id, identity_key, game_key, seed):
    return digest(b"commitment", game_id, bytes([EPOCH]), identity_key, game_key, seed)


def seat_order(seeds):
    """The peer in each seat. With no bots, joining order is peer order."""
    return sorted(range(len(seeds)), key=lambda n: digest(b"seat", *seeds, bytes([n])))


class Dealer:
    def __init__(self, log):
        self._log = log
        self._serials = itertools.count(1)
        (self.secret,) = randoms(1)
        self._key = total([self.secret], [G])
        self._joint = None

    def agree_keys(self, seed):
        """Gives the peer in each seat."""
        log = self._log
        promise = commitment(log.game_id, log.keys[log.me], self._key, seed)
        promises = log.exchange("commit", promise)
        proof = provers.prove_key(log.context(), self.secret)
        reveals = log.exchange("reveal", [self._key, seed, proof])
        for peer, (key, its_seed, _) in reveals.items():
            assert promises[peer] == commitment(log.game_id, log.keys[peer], key, its_seed)
        keys, seeds, _ = zip(*reveals.values(), strict=True)
        self._joint = total([1, 1], keys)
        return seat_order(seeds)

    def shuffle(self, *batches):
        """Each batch is a list of names. Gives all their cards, from the top down."""
        log = self._log
        decks = [[(G, total([1, 1], [POINTS[n], self._joint])) for n in b] for b in batches]
        for step in range(2):
            mine, theirs = (
                [k for k in range(len(decks)) if (k + step) % 2 == peer]
                for peer in (log.me, log.other)
            )
            payload = [self._mix(decks[k]) for k in mine]
            contexts = {log.me: log.context(), log.other: log.context(theirs=True)}
            entry = log.exchange("shuffle", payload, mine=bool(mine), theirs=bool(theirs))
            for peer, waiting in ((log.me, mine), (log.other, theirs)):
                for k, (joined, proof) in zip(waiting, entry.get(peer, []), strict=True):
                    points = elements(joined)
                    outputs = list(zip(points[::2], points[1::2], strict=True))
                    assert shuffle_holds(contexts[peer], self._joint, decks[k], outputs, proof)
                    decks[k] = outputs
        return [Card(next(self._serials), a, b) for deck in decks for a, b in deck]

    def share_out(self, ups, my_hand, their_hand):
        log = self._log
        mine, theirs = (
            sorted((c for c in ups + hand if peer not in c.givers), key=lambda c: c.serial)
            for peer, hand in ((log.me, their_hand), (log.other, my_hand))
        )
        if not mine and not theirs:
            return
        entry = log.exchange("shares", self.shares(mine), mine=bool(mine), theirs=bool(theirs))
        for peer, payload in entry.items():
            self.subtract(peer, mine if peer == log.me else theirs, payload)
        for card in my_hand:
            card.name = card.name or NAMES[total([1, -self.secret], [card.b, card.a])]

    def shares(self, cards, rank=0):
        if not cards:
            return [[], [], b""]
        firsts = [card.a for card in cards]
        shares = [total([self.secret], [a]) for a in firsts]
        context = self._log.context(rank)
        proof = provers.prove_shares(context, self.secret, self._key, firsts, shares)
        return [[card.serial for card in cards], shares, proof]

    def subtract(self, peer, cards, payload):
        serials, shares, _ = payload
        assert serials == [card.serial for card in cards]
        for card, share in zip(cards, shares, strict=True):
            card.b = total([1, -1], [card.b, share])
            card.givers.add(peer)
            if card.is_open:
                card.name = NAMES[card.b]

    def deny(self, card, value, rank):
        context = self._log.context(rank)
        return provers.deny(context, self.secret, self._key, (card.a, card.b), value)

    def _mix(self, inputs):
        n = len(inputs)
        order, blinds = secrets.SystemRandom().sample(range(n), n), randoms(n)
        outputs = [
            (total([1, s], [inputs[j][0], G]), total([1, s], [inputs[j][1], self._joint]))
            for j, s in zip(order, blinds, strict=True)
        ]
        matrix = [[int(j == source) for j in range(n)] for source in order]
        context = self._log.context()
        proof = provers.prove_shuffle(context, self._joint, inputs, outputs, matrix, blinds)
        return [b"".join(map(b"".join, outputs)), proof]
