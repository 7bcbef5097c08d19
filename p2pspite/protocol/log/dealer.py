"""The encrypted cards of one epoch, and whose shares each still needs to be opened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from p2pspite.crypto.ciphertexts import Cipher, face_of, public_cipher, strip
from p2pspite.crypto.group import Point
from p2pspite.crypto.keys import joint_key
from p2pspite.crypto.shares import share
from p2pspite.rules.cards import FACE, is_open, serial
from p2pspite.rules.public import Shuffle


@dataclass
class Pass:
    """A batch on its way round the table."""

    ciphers: list[Cipher]
    serials: range
    waiting: list[int]  # the peers still to shuffle it, in order


class Dealer:
    """Holds an epoch's encrypted cards. It is all public, so every peer holds the same."""

    def __init__(self, keys: dict[int, Point]) -> None:
        self.keys = keys
        self.joint = joint_key(list(keys.values()))
        self.surrendered: dict[int, int] = {}  # the secrets of peers who left
        self.passes: list[Pass] = []
        self.ciphers: dict[int, Cipher] = {}  # by serial, less the shares published so far
        self.owed: dict[int, frozenset[int]] = {}

    def start_shuffles(self, shuffles: Iterable[Shuffle]) -> None:
        """Each batch starts with a different peer, so that they go round side by side."""
        peers = [peer for peer in self.keys if peer not in self.surrendered]
        for index, (cards, serials) in enumerate(shuffles):
            ciphers = [
                public_cipher(card & FACE, self.joint)
                if is_open(card)
                else self.ciphers[serial(card)]
                for card in cards
            ]
            first = index % len(peers)
            self.passes.append(Pass(ciphers, serials, peers[first:] + peers[:first]))

    def finish_shuffles(self) -> None:
        for batch in self.passes:
            batch.waiting = [peer for peer in batch.waiting if peer not in self.surrendered]
            if not batch.waiting:
                self.ciphers.update(zip(batch.serials, batch.ciphers, strict=True))
                self.owed.update(dict.fromkeys(batch.serials, frozenset(self.keys)))
        self.passes = [batch for batch in self.passes if batch.waiting]

    def take_shares(self, card: int, shares: Mapping[int, Point]) -> int | None:
        """Strip published shares, and those of peers who left. Gives the face once none is owed."""
        cipher = self.ciphers[card]
        left = self.owed[card] & self.surrendered.keys()
        every = {peer: share(self.surrendered[peer], cipher) for peer in left} | dict(shares)
        self.ciphers[card] = strip(cipher, every.values())
        self.owed[card] = self.owed[card].difference(every)
        return None if self.owed[card] else face_of(self.ciphers[card])

    def peek(self, card: int, secrets: Mapping[int, int]) -> int | None:
        """The face of a card, if these secrets, by peer, are all that it still needs."""
        known = {**self.surrendered, **secrets}
        if card not in self.owed or not self.owed[card] <= known.keys():
            return None
        cipher = self.ciphers[card]
        return face_of(strip(cipher, [share(sum(known[p] for p in self.owed[card]), cipher)]))
