"""Why a plan is good, in a sentence."""

from p2pspite.common.text import count
from p2pspite.engine.analysis import Analysis
from p2pspite.engine.features import FAR, NEW_HAND, THEIR_MOVE
from p2pspite.engine.pieces import heading_for
from p2pspite.engine.plans import next_rival_lacks
from p2pspite.engine.spot import (
    MALICE,
    PASS,
    SHOW,
    SPITE,
    STORE,
    Spot,
    forced_value,
    last_card_fits,
)
from p2pspite.rules import Card
from p2pspite.rules.cards import WILD
from p2pspite.rules.moves import FROM_PARTNER, FROM_STORE

_SPITE_REASONS: dict[int, str] = {
    Card.STOP: "They are about to gain, and this ends their turn first.",
    Card.STEAL: "That card does more good in your hand than on their pile.",
    Card.SWAP: "Their stack card is the better one to have.",
    Card.BURY: "It takes away a stack card that they are close to playing.",
    Card.SWEEP: "That pile is of more use to them than to you.",
}


def reason_for(analysis: Analysis, plan: Spot, rather_than: Spot | None = None) -> str:
    first = plan.path()[0]
    if first.kind == MALICE:
        return "No other opponent is closer to winning."
    contrast = rather_than and _contrast(analysis, plan, rather_than)
    return contrast or _goal(analysis.start, plan) or _merit(analysis, plan, first)


def _contrast(analysis: Analysis, plan: Spot, worse: Spot) -> str | None:
    """Where the better plan's own merit would not tell the two apart."""
    if plan.pause >= THEIR_MOVE or plan.me.stack < worse.me.stack:
        return None
    if plan.me.wilds > worse.me.wilds and plan.pause == worse.pause:
        return "It gets as far, and keeps a wild."
    if plan.me.stack < analysis.start.me.stack:
        return f"It also gets {_up_card(plan)} out, and leaves you better placed."
    if plan.pause != NEW_HAND and _lacks(analysis, worse) < min(_lacks(analysis, plan), 2):
        return "It keeps the next player further from their stack card."
    return None


def _goal(start: Spot, plan: Spot) -> str | None:
    """What a plan is heading for, if it ends in a new card."""
    more = len(plan.path()) - 1
    when = f" in {count(more, 'more move')}" if more else ""
    if plan.me.stack < start.me.stack:
        goal = f"gets {_up_card(plan)} out" if plan.me.stack else "wins the game"
        return f"It {goal}{when}."
    if plan.pause == NEW_HAND:
        return f"It empties your hand{when}, so you draw a new one and play on."
    return None


def _merit(analysis: Analysis, plan: Spot, first: Spot) -> str:
    start = analysis.start
    if first.kind == PASS:
        return "Your Spite is worth more later, or as a Wild."
    if first.kind == SPITE:
        if start.pause == THEIR_MOVE and last_card_fits(start, start.rivals[0]):
            return "Their last stack card fits a pile, and they are about to win with it."
        return _SPITE_REASONS.get(first.origin, "It sets them back more than it costs you.")
    if first.kind == SHOW:
        return "You have no card to store, and no play that helps you."
    if first.kind == STORE:
        return f"No play is worth making now, and {_why_there(start, first)}."
    if forced := forced_value(analysis.pieces, start):
        return f"You must play a {forced.bit_length() - 1} first."
    if sum(rival.stack for rival in plan.rivals) > sum(rival.stack for rival in start.rivals):
        return "It leads to a complete pile, and malice adds a card to an opponent's stack."
    if _lacks(analysis, start) < _lacks(analysis, plan) <= FAR:
        return "It builds past what the next player needs for their stack card."
    if _distance(plan) < _distance(start):
        return f"It brings a pile closer to {_up_card(plan)}."
    if first.origin >= FROM_PARTNER:
        return "It clears a card off your partner's store piles."
    if first.origin >= FROM_STORE:
        return "It clears a card off your store piles."
    return "It makes room in your hand, so you draw more next turn."


def _why_there(start: Spot, store: Spot) -> str:
    face, top = store.origin, start.me.heaps[store.pile].top
    if not top:
        return "on an empty pile this card covers nothing"
    if top == face:
        return "this card only covers another of its kind"
    if face < top < WILD:
        return "on a higher card this one comes off first"
    return "this card is least in the way there"


def _lacks(analysis: Analysis, spot: Spot) -> int:
    return next_rival_lacks(analysis.pieces, spot)


def _distance(spot: Spot) -> int:
    return spot.builds.distance[heading_for(spot.me, spot.builds).up]


def _up_card(spot: Spot) -> str:
    return "a stack card of your team's" if spot.me.mate else "your stack card"
