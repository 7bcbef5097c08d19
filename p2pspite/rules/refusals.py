"""Saying which rule refuses a move. `legal.py` alone decides that it is refused."""

from typing import TYPE_CHECKING

from p2pspite.common.text import listed
from p2pspite.rules.cards import FACE, WILD, Card
from p2pspite.rules.legal import in_reach
from p2pspite.rules.moves import Kind, Move, Place
from p2pspite.rules.spites import SPITES
from p2pspite.rules.state import Phase

if TYPE_CHECKING:
    from p2pspite.rules.game import Game


def why_refused(game: "Game", move: object) -> str:
    if not isinstance(move, Move):
        return f"A move must be a Move, such as Move.parse('show'), not {type(move).__name__}."
    return _wrong_time(game, move) or _out_of_reach(game, move) or _broken_rule(game, move)


def _wrong_time(game: "Game", move: Move) -> str | None:
    if game.result:
        return "The game is over."
    if game.phase is Phase.MALICE:
        if move.kind is Kind.MALICE and move.seat in game.playing and not game.stacks[move.seat]:
            return "Malice cannot name an empty stack. Name another player."
        if move.kind is Kind.MALICE and move.seat == game.active:
            return "In these rules malice cannot name you. Name another player."
        if move.kind is Kind.MALICE:
            return "Malice must name a player who is still in the game."
        return "A pile was completed, so malice comes first: name a player."
    if game.phase is Phase.REACT:
        return None if move.kind is Kind.SPITE else "Out of turn you can only play a Spite or pass."
    if move.kind is Kind.MALICE:
        return "Malice follows only a completed pile."
    if move.kind is Kind.PASS:
        return "You cannot pass on your own turn: end it by storing a card."
    held = {card & FACE for card in game.hands[game.active] + game.stacks[game.active][:1]}
    played = dict(in_reach(game, game.active)).get(move.origin)
    for value in game.rules.forced:
        if move.kind is Kind.PLAY and played == value:
            break
        if value in held and game.slots[value]:
            return f"You must play your {value} first: {_a(value)} that fits is a forced move."
    return None


def _out_of_reach(game: "Game", move: Move) -> str | None:
    reach = dict(in_reach(game, game.to_act))
    for origin, place in ((move.origin, move.source), (move.cover_origin, move.cover)):
        if place and origin not in reach:
            return _missing(game, place)
    if move.kind in (Kind.PLAY, Kind.WILD) and move.pile >= len(game.builds):
        return f"There are only {len(game.builds)} build piles."
    return None


def _missing(game: "Game", place: Place) -> str:
    if place.card:
        return f"There is no {place.card} in your hand."
    if place.seat is None:
        return "Your stack is empty." if place.pile is None else f"You have no card on {place}."
    if not game.rules.partners:
        return "You can play only your own cards: these rules have no partners."
    if place.seat != (partner := game.partner_of(game.to_act)):
        return (
            f"Only your partner's cards are played with a seat's name, and that is p{partner + 1}."
        )
    return f"Your partner has no card on {place}."


def _broken_rule(game: "Game", move: Move) -> str:
    if move.kind is Kind.SHOW:
        return "You can show your hand only when it has no card to store."
    if move.kind is Kind.SPITE and game.to_act != game.partner_of(game.to_act) == move.seat:
        return "No Spite is aimed at your own partner."
    if move.kind is Kind.SPITE:
        return f"That {Card(move.origin)} is not allowed: {SPITES[move.origin].needs}."
    if move.kind is Kind.STORE:
        if move.pile >= game.rules.store_piles:
            return f"You have only {game.rules.store_piles} store piles."
        if game.rules.can_store(move.origin):
            top = game.stores[game.active][move.pile][-1] & FACE
            return (
                f"That pile has {_a(top)} on top. In these rules a card is stored only on "
                "an empty pile, on the same value, or on one that is one higher."
            )
        return f"Red cards cannot be stored, and {_a(move.origin)} is one."
    face, needed = game.face_at(game.active, move.origin), len(game.builds[move.pile]) + 1
    if move.kind is Kind.WILD:
        return _covered_wild(game, move, face, needed)
    if face >= WILD and game.rules.wild_needs_cover:
        return "A Wild is never left on top: play it with the number that comes next."
    if face >= WILD and needed in game.rules.wild_never:
        return _never(game)
    if needed == 1 and (face == 1 or face >= WILD):
        return f"A pile starts in the lowest free slot, which is b{game.slots[1].bit_length()}."
    return f"That pile needs {_a(needed)}, not {_a(face)}: piles go up one at a time from 1."


def _covered_wild(game: "Game", move: Move, face: int, needed: int) -> str:
    if not game.rules.wild_needs_cover:
        return "In these rules a wild needs no cover: play it as in `play wild b1`."
    if face < WILD:
        return f"That card is {_a(face)}, not a Wild."
    if needed == 1:
        return "A Wild cannot start a pile."
    if needed in game.rules.wild_never:
        return _never(game)
    if needed == game.rules.complete_at:
        return "A Wild cannot complete a pile, as it must be covered."
    return f"There the Wild is {_a(needed)}, so a natural {needed + 1} must cover it."


def _a(face: int) -> str:
    return f"{'an' if face in (8, 11) else 'a'} {Card(face)}"


def _never(game: "Game") -> str:
    return f"A Wild cannot stand for {listed([str(v) for v in game.rules.wild_never], 'or')}."
