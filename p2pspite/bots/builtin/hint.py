"""Advice for a person: a move, and the reason for it."""

import random

from p2pspite.bots.builtin.greedy import Greedy
from p2pspite.rules import Kind, Move, View


def hint(view: View) -> tuple[Move, str]:
    """The same view always gets the same advice."""
    move = Greedy(random.Random(0)).choose(view)
    if len(view.legal) == 1:
        return move, "It is your only legal move."
    reasons = {
        Kind.STORE: "Nothing more is worth playing, and this card blocks the least there.",
        Kind.MALICE: "That player is the closest to winning.",
        Kind.PASS: "Your Spite is worth more later.",
        Kind.SHOW: "You have no card to store.",
    }
    return move, reasons.get(move.kind, "It builds toward your UP card or frees your cards.")
