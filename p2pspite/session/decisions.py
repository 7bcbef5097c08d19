"""What a person has to decide, and what is decided for them."""

from collections.abc import Iterable, Sequence

from p2pspite.rules import Card, Kind, Move, View, Zone
from p2pspite.rules.legal import in_reach, spite_moves
from p2pspite.rules.lookup import MEMBERS
from p2pspite.rules.refusals import why_refused


def distinct(view: View, moves: Iterable[Move]) -> list[Move]:
    """The moves, less those that only swap one build pile for another of the same height."""
    builds = view.builds
    first: dict[object, Move] = {}
    for move in moves:
        onto_build = move.target is not None and move.target.zone is Zone.BUILD
        same = (move.kind, move.source, move.cover, len(builds[move.pile])) if onto_build else move
        first.setdefault(same, move)
    return list(first.values())


def is_forced(view: View) -> bool:
    """Whether a forced card must be played before anything else."""
    return bool(view.legal) and all(move.kind is Kind.PLAY for move in view.legal)


def only_move(view: View) -> Move | None:
    """The move that the rules force, if they leave no real choice."""
    moves = distinct(view, view.legal)
    return moves[0] if len(moves) == 1 and moves[0].kind in (Kind.PLAY, Kind.SHOW) else None


def skips_the_up_card(view: View, move: Move) -> bool:
    """Whether the move ends the turn while an UP card can be played, which is seldom meant."""
    return move.kind is Kind.STORE and any(each.plays_an_up_card for each in view.legal)


def harm_of_malice(view: View, move: Move) -> tuple[bool, int]:
    """To the viewer. It is least on the leading rival."""
    return view.players[view.seat] in view.team(move.seat), view.cards_to_go(move.seat)


def safe_move(view: View) -> Move:
    """What is played for a person whose time has run out. It gives away as little as it can."""

    def harm(move: Move) -> tuple[int, float]:
        if move.kind is Kind.PLAY and move.source and move.source.zone is Zone.UP:
            return 0, 0
        if move.kind is Kind.STORE and (card := view.card(move)):
            pile = view.stores[move.pile]
            return 1, 100 * card.is_wild + (untidiness(pile, card) - card / 100)
        if move.kind is Kind.MALICE:
            is_own, cards = harm_of_malice(view, move)
            return 1 + is_own, cards
        return {Kind.SHOW: 1, Kind.PLAY: 2}.get(move.kind, 3), 0

    return min(view.legal, key=harm)


def untidiness(pile: Sequence[Card], face: int) -> int:
    """How badly a card lies on a store pile. Equal cards are best, then those that run down."""
    gap = pile[-1] - face if pile else 1.5
    return int(2 * gap if gap >= 0 else 100 - gap)


def why_not(view: View, move: Move) -> str:
    """Which rule refuses a move."""
    return why_refused(view.as_game(), move)


def cards_in_reach(view: View) -> dict[int, Card]:
    """The seat's cards that could be played, by their origin in a move."""
    return {origin: Card(face) for origin, face in in_reach(view.as_game(), view.seat)}


def spites_out_of_turn(view: View) -> tuple[Move, ...]:
    """They are not in `view.legal` for a moment between one window and the next."""
    return spite_moves(view.as_game(), view.seat) if view.active != view.seat else ()


def needed_values(view: View) -> dict[int, int]:
    """The value that each build pile takes next. Only the first free pile takes a 1."""
    heights = [len(pile) for pile in view.builds]
    first_free = heights.index(0) if 0 in heights else None
    return {pile: height + 1 for pile, height in enumerate(heights) if height or pile == first_free}


def piles_for_an_up_card(view: View) -> tuple[int, ...]:
    """The build piles that the active player's would go on, or their partner's."""
    return tuple(pile for each in view.team(view.active) for pile in piles_for(view, each.up))


def piles_for(view: View, card: Card | None) -> tuple[int, ...]:
    """The build piles that a card would go on with no other card's help."""
    if card is None or (card.is_wild and view.rules.wild_needs_cover):
        return ()
    values = MEMBERS[view.rules.wild_value_bits] if card.is_wild else (card,)
    return tuple(pile for pile, value in needed_values(view).items() if value in values)
