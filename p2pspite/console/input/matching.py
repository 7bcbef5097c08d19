"""Forgiving typing: which legal moves a few words could mean, and why none does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.rules import Card, IllegalMove, Kind, MalformedMove, Move, Phase, Place, View
from p2pspite.rules.moves import FROM_UP, play, store
from p2pspite.rules.spites import SPITES
from p2pspite.session.decisions import cards_in_reach, distinct, is_forced, needed_values, why_not

_FILLERS = {"on", "onto", "to", "the", "my", "with", "and", "at", "from"}


class Meaning(NamedTuple):
    moves: list[Move]
    sure: bool  # there is one move, and it can be made without showing it first


def words_of(text: str) -> list[str]:
    joined = re.sub(r"\b([bsp])\s+(?=\d)", r"\1", text.casefold())
    words = re.findall(r"(?<![^\W\d])[bsp]\d+|[^\W\d]+|\d+", joined)
    return [word for word in words if word not in _FILLERS]


def meaning(text: str, view: View, names: Sequence[str]) -> Meaning:
    """The likeliest reading: a card alone means playing it, if it can be played."""
    words = _with_partners_places(words_of(text), view)
    if (exact := _parsed(words)) in view.legal and exact:
        return Meaning([exact], True)
    direct: list[Move] = []
    covers: list[Move] = []
    for move in view.legal if words else ():
        verb, source, cover, *aim = _slots(view, move, names)
        if not _fit(words, [verb, source, cover, *aim]):
            continue
        aimed = len(words) == 1 and move.kind in (Kind.PLAY, Kind.MALICE)
        if _says(words[0], verb | source) or (aimed and _says(words[0], aim[0] - _digits(aim[0]))):
            direct.append(move)
        elif _says(words[0], cover):
            covers.append(move)
    if building := [move for move in direct if move.kind is not Kind.STORE]:
        return Meaning(building, len(distinct(view, building)) == 1)
    return Meaning(covers + direct, len(direct) == 1 and not covers)


def _with_partners_places(words: list[str], view: View) -> list[str]:
    """Each of those is one word, as `p3 up` or `p3 s1`."""
    if not view.partner or "spite" in words:
        return words
    return re.findall(rf"p{view.partner.seat + 1} (?:up|s\d)\b|\S+", " ".join(words))


def _digits(slot: set[str]) -> set[str]:
    return {word for word in slot if word.isdigit()}


def _parsed(words: list[str]) -> Move | None:
    try:
        return Move.parse(" ".join(words))
    except MalformedMove:
        return None


def _slots(view: View, move: Move, names: Sequence[str]) -> list[set[str]]:
    """For each part of a move, the words that can stand for it."""

    def card_words(place: Place | None, card: Card | None) -> set[str]:
        return {str(place), str(card)} if place else set()

    verbs = {str(move.kind)} | ({"play"} if move.kind in (Kind.WILD, Kind.SPITE) else set())
    slots = [verbs, card_words(move.source, view.card(move))]
    slots.append(card_words(move.cover, view.cover(move)))
    for word in str(move.target).split() if move.target else ():
        slots.append({word, word[1:]})
        if word[0] == "p":
            slots[-1] |= {*words_of(names[move.seat])[:1], "me" if move.seat == view.seat else word}
    return slots


def _says(word: str, slot: set[str]) -> bool:
    if word in slot:
        return True
    return word.isalpha() and len(word) > 2 and any(full.startswith(word) for full in slot)


def _fit(words: list[str], slots: list[set[str]]) -> bool:
    """Whether the words fill slots in order, skipping any. A pile's bare number needs a card."""
    at = 0
    for index, word in enumerate(words):
        while at < len(slots) and not _says(word, slots[at]):
            at += 1
        if at == len(slots):
            return False
        # In `play 2` the 2 is a card, never b2; and `5 2` could be b2 or s2.
        is_bare_aim = at > 2 and word.isdigit() and bool(slots[1])
        if is_bare_aim and index < 2:
            return False
        at += 1
    return True


def is_about_a_move(text: str) -> bool:
    first = [*words_of(text), ""][0]
    known = {*map(str, Kind), *map(str, Card), "up"}
    return bool(re.fullmatch(r"[bsp]?\d+", first)) or _says(first, known)


def refusal(text: str, view: View, active: str) -> SpiteError:
    """Why no legal move fits what was typed. `active` is the name of whose turn it is."""
    words = _with_partners_places(words_of(text), view)
    exact = _parsed(words)
    if view.result:
        return IllegalMove("The game is over.")
    if view.active != view.seat:
        return _out_of_turn(words, view, active)
    if exact:
        return IllegalMove(why_not(view, exact))
    verb = words[0] if words and words[0] in ("play", "store") else ""
    card, *rest = words[bool(verb) :] or [""]
    if (origin := _origin(card, view)) is not None:
        if verb == "store" and origin < FROM_UP and not rest:
            return IllegalMove(why_not(view, store(origin, 0)))
        if verb == "store" and origin >= FROM_UP:
            return IllegalMove("Only a card from your hand can be stored.")
        if not rest:
            return IllegalMove(why_stuck(view, origin))
        kind = "store" if rest[0].startswith("s") else "play"
        if not verb and (exact := _parsed([kind, *words])):
            return IllegalMove(why_not(view, exact))
    try:
        Move.parse(text if verb or origin is None else f"play {text}")
    except MalformedMove as error:
        return error
    return IllegalMove("That move is not possible now.")


def _origin(word: str, view: View) -> int | None:
    """The card that a word names: in the hand if it is there, else wherever it shows."""
    if (move := _parsed(["play", word, "b1"])) is None:
        return None
    showing = [origin for origin, card in cards_in_reach(view).items() if card == move.origin]
    return showing[0] if showing else move.origin


def _out_of_turn(words: list[str], view: View, active: str) -> SpiteError:
    for card in view.rules.faces:
        if card.is_spite and str(card) in words:
            if card not in view.hand:
                return IllegalMove(f"There is no {card} in your hand.")
            return IllegalMove(f"That {card} is not allowed: {SPITES[card].needs}.")
    only = " Out of turn you can only play a Spite." if view.rules.has_spites else ""
    return IllegalMove(f"It is {active}'s turn.{only}")


def why_stuck(view: View, origin: int) -> str:
    """Why one of the active player's own cards has no move, or none but storing."""
    reach = cards_in_reach(view)
    if origin not in reach or is_forced(view) or view.phase is Phase.MALICE:
        return why_not(view, play(origin, 0))
    card = reach[origin]
    if card.is_wild:
        if not view.rules.wild_needs_cover:
            return "No build pile needs a value that a wild can stand for."
        never = listed([str(value) for value in view.rules.wild_never], "or")
        rule = f", and cannot stand for {never}" if never else ""
        return f"A Wild needs the next card to cover it{rule}. None fits now."
    needed = [str(value) for value in sorted(set(needed_values(view).values()))]
    red = " A red card cannot be stored." if origin < FROM_UP and card in view.rules.red else ""
    return f"No build pile takes {card}: they need {listed(needed, 'or')}.{red}"
