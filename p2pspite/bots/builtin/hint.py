"""Advice for a person: the move that `search` would make, and the reason for it."""

import random

from p2pspite.bots.builtin.board import Board, Pause
from p2pspite.bots.builtin.lines import Line
from p2pspite.bots.builtin.reach import FAR, reach_for
from p2pspite.bots.builtin.search import Search
from p2pspite.bots.builtin.steps import forced_value
from p2pspite.rules import Card, Kind, Move, Phase, Rules, View, Zone
from p2pspite.rules.cards import WILD
from p2pspite.rules.moves import FROM_UP

_SPITE_REASONS: dict[int, str] = {
    Card.STOP: "They are about to gain, and this ends their turn first.",
    Card.STEAL: "That card does more good in your hand than on their pile.",
    Card.SWAP: "Their UP card is the better one to have.",
    Card.BURY: "It takes away an UP card that they are close to playing.",
    Card.SWEEP: "That pile is of more use to them than to you.",
}


def hint(view: View) -> tuple[Move, str]:
    """For a seat that has a move to make. The same view always gets the same advice."""
    if len(view.legal) == 1:
        return view.legal[0], "It is your only legal move."
    bot = Search(random.Random(0))
    if view.phase is Phase.MALICE:
        return bot.choose(view), "No other opponent is closer to winning."
    line = bot.best_line(view)
    return line.path[0][1], _goal(line) or _merit(line, view.rules)


def _goal(line: Line) -> str | None:
    """What a line is heading for, if it ends in a new card."""
    more = len(line.path) - 1
    last = line.path[-1][1]
    after = f"{more} more move{'s' * (more > 1)}"
    if line.pause is Pause.NEW_UP and FROM_UP in (last.origin, last.cover_origin):
        if not line.end.me.stack:
            return f"It wins the game in {after}." if more else "It wins the game."
        return f"It gets your UP card out in {after}." if more else "It gets your UP card out."
    if line.pause is Pause.NEW_HAND:
        when = f" in {after}" if more else ""
        return f"It empties your hand{when}, so you draw a new one and play on."
    return None


def _merit(line: Line, rules: Rules) -> str:
    start, move = line.path[0]
    if move.kind is Kind.PASS:
        return "Your Spite is worth more later, or as a Wild."
    if move.kind is Kind.SPITE:
        return _SPITE_REASONS.get(move.origin, "It sets them back more than it costs you.")
    if move.kind is Kind.SHOW:
        return "You have no card to store, and no play that helps you."
    if move.kind is Kind.STORE:
        return _why_store(start, move)
    if forced := forced_value(start, rules):
        return f"You must play a {forced} first."
    if line.end.rival.stack > start.rival.stack:
        return "It leads to a complete pile, and malice adds a card to an opponent's stack."
    if _rival_lacks(start, rules) < _rival_lacks(line.end, rules) <= FAR:
        return "It builds past what the next player needs for their UP card."
    distance = reach_for(rules).distance
    if distance(line.end.heights, line.end.me.up) < distance(start.heights, start.me.up):
        return "It brings a pile closer to your UP card."
    if move.source and move.source.zone is Zone.STORE:
        return "It clears a card off your store piles."
    return "It makes room in your hand, so you draw more next turn."


def _why_store(position: Board, move: Move) -> str:
    pile, face = position.me.stores[move.pile], move.origin
    if not pile:
        where = "on an empty pile this card covers nothing"
    elif pile[-1] == face:
        where = "on its like this card hides nothing new"
    elif face < pile[-1] < WILD:
        where = "on a higher card this one comes off first"
    else:
        where = "this card is least in the way there"
    return f"No play is worth making now, and {where}."


def _rival_lacks(position: Board, rules: Rules) -> int:
    heights, _, rival = position
    return reach_for(rules).outlook(heights, rival.up, rival.hand, rival.stores).missing
