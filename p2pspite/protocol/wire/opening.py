"""The opening: who plays, by which rules. Everyone signs it, and its hash is the game's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

from msgspec import NODEFAULT, Meta, Struct, defstruct, structs, to_builtins

from p2pspite.common.packing import Malformed, pack
from p2pspite.common.shapes import decode, one_of, shaped, sized
from p2pspite.common.text import MAX_NAME, MAX_TABLE_NAME, clean
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import KEY_SIZE, is_sound_key
from p2pspite.protocol.wire.lineup import NO_LINEUP, Lineup, Pairs, Stacks
from p2pspite.protocol.wire.score import Score, ScoreLine, read_score
from p2pspite.protocol.wire.table_settings import SETTINGS, USUAL, TableSettings
from p2pspite.protocol.wire.timing import HOLDS_PER_TURN
from p2pspite.rules import BadRules, Rules
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.rules.schema import rules_from_dict, rules_to_send

NONCE_SIZE = 16
MAX_SIZE = 8192
MAX_TOURNAMENT_ROUNDS = 39  # with those of a play-off

_LENT = " (lent)"  # version 1 has no guests, so there each is a bot whose name ends with this

Names = Annotated[tuple[str, ...], Meta(max_length=MAX_SEATS)]


class _Map(Struct, omit_defaults=True):
    """A field's default plays as before the field existed, and is never written."""

    def to_wire(self) -> object:
        return to_builtins(self, builtin_types=(bytes,))


def _sent(name: str, value: Any) -> Any:
    """A setting's value on the wire, where a time is in milliseconds."""
    return round(value * 1000) if SETTINGS[name].seconds else value


_ALWAYS_SENT = ("pace", "patience", "hints")
_TermsMap: Any = defstruct(
    "terms",
    [
        ("table", str),
        ("rules", Any),
        *(
            (
                name,
                int if SETTINGS[name].seconds else kind,
                NODEFAULT if name in _ALWAYS_SENT else _sent(name, USUAL.settings[name]),
            )
            for name, kind in get_type_hints(TableSettings).items()
        ),
        ("score", Any, []),
        ("tournament", bytes, b""),
        ("round", Annotated[int, Meta(ge=0, le=MAX_TOURNAMENT_ROUNDS)], 0),
        ("stacks", Stacks, ()),
        ("pairs", Pairs, ()),
    ],
    bases=(_Map,),
)


class _MemberMap(_Map):
    key: Annotated[bytes, sized(KEY_SIZE)]
    nickname: str
    nonce: Annotated[bytes, sized(NONCE_SIZE)]
    bots: Names
    guests: Names = ()
    lender: str = ""


_Kind = TypeVar("_Kind", bound=_Map)


class Member(NamedTuple):
    """A peer. It has a seat of its own, and one for each of its bots and guests."""

    key: bytes
    nickname: str
    nonce: bytes
    bots: tuple[str, ...] = ()
    guests: tuple[str, ...] = ()  # people to whom it lends a seat
    lender: str = ""  # in a tournament a guest is a peer, and this says whose program runs it

    @property
    def seats(self) -> int:
        return 1 + len(self.bots) + len(self.guests)

    @property
    def holds(self) -> int:
        """In one turn, for all its people."""
        return HOLDS_PER_TURN * (1 + len(self.guests))


class Seat(NamedTuple):
    """Who a seat belongs to."""

    peer: int
    name: str
    bot: str | None
    guest: str | None = None  # as its member names them; `name` may have a number added

    @property
    def is_own(self) -> bool:
        return self.bot is None and self.guest is None


@dataclass(frozen=True)
class Terms(TableSettings):
    """What everyone agrees to play: the rules, the host's settings, and the score so far."""

    table: str
    rules: Rules
    score: Score = ()  # from the table's earlier games
    tournament: bytes = b""  # its id
    round: int = 0
    lineup: Lineup = NO_LINEUP

    @property
    def room(self) -> int:
        """The most who can be seated."""
        return min(self.seats or MAX_SEATS, self.rules.most_seats)

    def to_wire(self) -> object:
        return _TermsMap(
            self.table,
            rules_to_send(self.rules),
            score=[line.to_wire() for line in self.score],
            tournament=self.tournament,
            round=self.round,
            stacks=self.lineup.stacks,
            pairs=self.lineup.pairs,
            **{name: _sent(name, value) for name, value in self.settings.items()},
        ).to_wire()

    @staticmethod
    def from_wire(value: object, version: int = NEWEST) -> "Terms":
        given, chosen = _read_map(value, _TermsMap, version), {}
        for name, setting in SETTINGS.items():
            chosen[name] = getattr(given, name) / 1000 if setting.seconds else getattr(given, name)
            if not setting.allows(chosen[name]):
                raise Malformed(f"a term, `{name}`, that is out of its range")
        if len(given.tournament) not in (0, KEY_SIZE):
            raise Malformed("a tournament's id of the wrong size")
        try:
            rules = rules_from_dict(given.rules)
        except BadRules as error:
            raise Malformed(f"a rule set that cannot be played: {error}") from None
        table, score = clean(given.table, MAX_TABLE_NAME), read_score(given.score)
        lineup = Lineup.of(given.stacks, given.pairs)
        return Terms(table, rules, score, given.tournament, given.round, lineup, **chosen)


class Opening:
    """Read from the exact bytes that are signed."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_SIZE:
            raise Malformed("an opening that is too long")
        version, terms, members = decode(data, tuple[int, Any, Any])
        if not 1 <= version <= NEWEST:
            raise Malformed(f"an opening of version {version}. Try a newer p2pspite")
        self.data = data
        self.version: int = version
        self.game_id = digest("game", data)
        self.terms = Terms.from_wire(terms, version)
        self.members = read_members(members, version)
        self.seats = seats_for(self.members)
        check_lending(self.terms, self.members)
        if why := self.terms.lineup.misfit(self.terms.rules, [seat.name for seat in self.seats]):
            raise Malformed(why)

    @staticmethod
    def draw_up(terms: Terms, members: Sequence[Member]) -> "Opening":
        return Opening(pack([NEWEST, terms.to_wire(), members_to_wire(members)]))

    @property
    def allows_restarts(self) -> bool:
        """At two peers a result counts at once, which is safe only if the log has one epoch."""
        return self.version > 1 and len(self.members) > 2

    @property
    def allows_watchers(self) -> bool:
        """Version 1 has no such term, so its players never agreed to be watched."""
        return self.version > 1 and self.terms.watchers

    @property
    def names_stand_ins(self) -> bool:
        return self.version > 2

    def stacks_at(self, seats: Sequence[Seat]) -> tuple[int, ...] | None:
        """None if all have the rules' own size."""
        return self.terms.lineup.sizes(self.terms.rules, [seat.name for seat in seats])

    def scorers(self, seats: Sequence[Seat]) -> list[ScoreLine]:
        return [scorer(self.members, seat) for seat in seats]

    def name_of(self, peer: int) -> str:
        return next(owner.name for owner in self.seats if owner.peer == peer)


def scorer(members: Sequence[Member], seat: Seat) -> ScoreLine:
    """The line in the score of whoever sits there, before their first game."""
    peer, name, bot, guest = seat
    own_name = guest if guest and guest != name else ""
    return ScoreLine(members[peer].key, name, bool(bot), is_lent=bool(guest), own_name=own_name)


def members_to_wire(members: Sequence[Member]) -> list[object]:
    return [_MemberMap(*member).to_wire() for member in members]


def read_members(value: object, version: int = NEWEST) -> tuple[Member, ...]:
    given = one_of(value, Annotated[list[Any], Meta(max_length=MAX_SEATS)])
    members = tuple(_read_member(member, version) for member in given)
    if len({member.key for member in members}) != len(members):
        raise Malformed("one identity in two seats")
    return members


def check_lending(terms: Terms, members: Sequence[Member]) -> None:
    if any(member.lender for member in members) and not terms.tournament:
        raise Malformed("a guest with a key of their own, outside a tournament")
    if any(member.guests or member.lender for member in members) and not terms.lending:
        raise Malformed("a lent seat, though its terms refuse them")


def read_name(name: str) -> str:
    return clean(name, MAX_NAME) or "player"


def read_guests(given: Sequence[str]) -> tuple[str, ...]:
    """Names that differ only in what cannot be seen are two guests, and get a number."""
    names: list[str] = []
    if len(set(given)) < len(given):
        raise Malformed("one guest in two seats")
    for name in map(read_name, given):
        numbered = (f"{name[: MAX_NAME - 2]}#{n}" for n in range(2, len(given) + 2))
        names.append(next(each for each in (name, *numbered) if each not in names))
    return tuple(names)


def _read_member(value: object, version: int) -> Member:
    given = _read_map(value, _MemberMap, version)
    if not is_sound_key(given.key):
        raise Malformed("an identity that is not a sound key")
    bots, guests = tuple(clean(bot) or "bot" for bot in given.bots), given.guests
    while version == 1 and bots and bots[-1].endswith(_LENT):
        bots, guests = bots[:-1], (bots[-1].removesuffix(_LENT), *guests)
    lent = read_guests(guests), clean(given.lender, MAX_NAME)
    return Member(given.key, read_name(given.nickname), given.nonce, bots, *lent)


def _read_map(value: object, kind: type[_Kind], version: int) -> _Kind:
    """An unknown key is refused, since nobody should sign a term that they cannot be shown."""
    if version == 1:  # it has a list of the fields with no default
        names = [field.name for field in structs.fields(kind) if field.required]
        value = dict(
            zip(names, one_of(value, Annotated[list[Any], sized(len(names))]), strict=True)
        )
    if unknown := [key for key in shaped(value, dict) if key not in kind.__struct_fields__]:
        term = clean(str(unknown[0]), MAX_NAME)
        raise Malformed(f"a term, `{term}`, that this p2pspite does not know. Upgrade p2pspite")
    return shaped(value, kind)


def seat_of(seats: Sequence[Seat], peer: int, guest: str | None) -> int | None:
    """That of one of the peer's guests, or with None its own."""
    people = ((s.peer, s.guest) if s.bot is None else None for s in seats)
    return next((seat for seat, who in enumerate(people) if who == (peer, guest)), None)


def own_seat(seats: Sequence[Seat], peer: int) -> int:
    """The peer's seat, as against those of its bots and guests."""
    return next(seat for seat, s in enumerate(seats) if s.peer == peer and s.is_own)


def lender_of(members: Sequence[Member], seats: Sequence[Seat], seat: Seat) -> str:
    """Whose machine can see that person's hand, if it is not their own."""
    if seat.guest:
        return seats[own_seat(seats, seat.peer)].name
    return members[seat.peer].lender if seat.is_own else ""


def seats_for(members: Sequence[Member]) -> tuple[Seat, ...]:
    """Every seat in joining order. A name that is taken gets a number, so that blame is clear."""
    seats: list[Seat] = []
    for peer, member in enumerate(members):
        held = [*((bot, None) for bot in member.bots), *((None, each) for each in member.guests)]
        for bot, guest in [(None, None), *held]:
            name = wanted = (bot or guest or member.nickname)[:MAX_NAME]
            copy = 1
            while any(name.casefold() == owner.name.casefold() for owner in seats):
                copy += 1
                name = f"{wanted[: MAX_NAME - 2]}#{copy}"
            seats.append(Seat(peer, name, bot, guest))
    return tuple(seats)
