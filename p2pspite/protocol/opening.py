"""The opening: who plays, by which rules. Everyone signs it, and its hash is the game's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import KEY_SIZE, is_sound_key
from p2pspite.packing import Malformed, blob, fields, number, pack, several, typed, unpack
from p2pspite.protocol.timing import MAX_PACE, MAX_PATIENCE
from p2pspite.rules import BadRules, Rules
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.rules.schema import rules_from_dict
from p2pspite.text import MAX_NAME, MAX_TABLE_NAME, clean

VERSION = 1
NONCE_SIZE = 16
MAX_SIZE = 8192


class Member(NamedTuple):
    """A peer. It has a seat of its own, and one for each bot that it runs."""

    key: bytes
    nickname: str
    nonce: bytes
    bots: tuple[str, ...] = ()


class Sitter(NamedTuple):
    """Who a seat belongs to."""

    peer: int
    name: str
    bot: str | None


@dataclass(frozen=True)
class Terms:
    """What the host chooses."""

    table: str
    rules: Rules
    pace: float
    patience: float
    hints: bool

    def to_wire(self) -> list[Any]:
        milliseconds = [round(self.pace * 1000), round(self.patience * 1000)]
        return [self.table, self.rules.to_dict(), *milliseconds, self.hints]

    @staticmethod
    def from_wire(value: object) -> "Terms":
        table, rules, pace, patience, hints = fields(value, 5)
        try:
            return Terms(
                clean(typed(table, str), MAX_TABLE_NAME),
                rules_from_dict(rules),
                number(pace, 0, MAX_PACE * 1000) / 1000,
                number(patience, 0, MAX_PATIENCE * 1000) / 1000,
                typed(hints, bool),
            )
        except BadRules as error:
            raise Malformed(f"a rule set that cannot be played: {error}") from None


class Opening:
    """Read from the exact bytes that are signed."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_SIZE:
            raise Malformed("an opening that is too long")
        version, terms, members = fields(unpack(data), 3)
        if typed(version, int) != VERSION:
            raise Malformed(f"an opening of protocol version {version}, not {VERSION}")
        self.data = data
        self.game_id = digest("game", data)
        self.terms = Terms.from_wire(terms)
        self.members = read_members(members)
        self.sitters = sitters_of(self.members)
        try:
            self.terms.rules.check_seats(len(self.sitters))
        except BadRules as error:
            raise Malformed(str(error)) from None

    @staticmethod
    def draw_up(terms: Terms, members: list[Member]) -> "Opening":
        return Opening(pack([VERSION, terms.to_wire(), members]))

    def name_of(self, peer: int) -> str:
        return next(sitter.name for sitter in self.sitters if sitter.peer == peer)


def read_members(value: object) -> tuple[Member, ...]:
    members = tuple(map(_read_member, several(value, MAX_SEATS)))
    if len({member.key for member in members}) != len(members):
        raise Malformed("one identity in two seats")
    return members


def read_name(value: object) -> str:
    return clean(typed(value, str), MAX_NAME) or "player"


def _read_member(value: object) -> Member:
    key, nickname, nonce, bots = fields(value, 4)
    if not is_sound_key(blob(key, KEY_SIZE)):
        raise Malformed("an identity that is not a sound key")
    names = tuple(clean(typed(bot, str)) or "bot" for bot in several(bots, MAX_SEATS))
    return Member(key, read_name(nickname), blob(nonce, NONCE_SIZE), names)


def own_seat(sitters: Sequence[Sitter], peer: int) -> int:
    """The peer's seat, as against those of its bots."""
    return next(seat for seat, s in enumerate(sitters) if s.peer == peer and s.bot is None)


def sitters_of(members: Sequence[Member]) -> tuple[Sitter, ...]:
    """Every seat in joining order. A name that is taken gets a number, so that blame is clear."""
    sitters: list[Sitter] = []
    for peer, member in enumerate(members):
        for bot in (None, *member.bots):
            name = wanted = (bot or member.nickname)[:MAX_NAME]
            copy = 1
            while any(name.casefold() == sitter.name.casefold() for sitter in sitters):
                copy += 1
                name = f"{wanted[: MAX_NAME - 2]}#{copy}"
            sitters.append(Sitter(peer, name, bot))
    return tuple(sitters)
