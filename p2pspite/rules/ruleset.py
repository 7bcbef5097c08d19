"""A rule set: every quantity and switch that the rules core reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from p2pspite.common.text import listed
from p2pspite.rules.cards import FACE_COUNT, HIGHEST, WILD, Card
from p2pspite.rules.errors import BadRules
from p2pspite.rules.lookup import bits

MIN_SEATS = 2
MAX_SEATS = 6
MAX_STORE_PILES = 6
MAX_BUILD_PILES = 12
MAX_HAND = 10
MAX_CARDS = 400


class Points(NamedTuple):
    win: int
    per_card: int  # for each card left in the other stacks


def _derived() -> Any:
    return field(init=False, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Rules:
    """A rule set. It is made by `load_rules` or `rules_from_dict`, which check it."""

    name: str
    extends: str
    max_players: int
    deck: tuple[int, ...]  # how many of each face; stacks are dealt from this deck
    second_deck: tuple[int, ...]  # shuffled apart, and put under the first
    deck_per_player: bool
    stack_size: tuple[int, ...]  # by the number of players, from two up
    opening_hand: int
    hand_size: int
    store_piles: int
    build_piles: int  # where it goes by table size: in a game, that table's; else the most
    complete_at: int
    starter: str
    forced: tuple[int, ...]
    red: tuple[Card, ...]
    wild_needs_cover: bool
    wild_never: tuple[int, ...]
    malice: bool
    completed_piles: str
    empty_draw: str
    moves_per_turn: int
    stalemate_rounds: int
    reshuffle_limit: int  # 0 for none
    turn_limit: int
    points: Points
    match_to: int  # 0 for no end
    refill: str
    store_order: str
    malice_on_self: bool
    exhausted_winner: str
    partners: bool
    builds_by_seats: tuple[int, ...]  # as `stack_size`; empty where all tables have the same
    # Worked out once, as the rules core reads these at every move. Sets are bits.
    faces: tuple[Card, ...] = _derived()  # those that occur in the decks
    forced_bits: int = _derived()
    storable_bits: int = _derived()  # with 0, as an unknown face may be storable
    wild_value_bits: int = _derived()  # what a wild can stand for

    def __post_init__(self) -> None:
        wild_values = range(2, HIGHEST) if self.wild_needs_cover else range(1, HIGHEST + 1)
        for name, value in {
            "faces": tuple(card for card in Card if self.deck[card] or self.second_deck[card]),
            "forced_bits": bits(self.forced),
            "storable_bits": bits(range(FACE_COUNT)) & ~bits(self.red),
            "wild_value_bits": bits(wild_values) & ~bits(self.wild_never),
        }.items():
            object.__setattr__(self, name, value)

    def decks(self, seats: int) -> list[tuple[int, ...]]:
        """The count of each face in each deck, top deck first."""
        copies = seats if self.deck_per_player else 1
        decks = (self.deck, self.second_deck)
        return [tuple([count * copies for count in deck]) for deck in decks if any(deck)]

    def totals(self, seats: int) -> tuple[int, ...]:
        """The count of each face in the whole game."""
        return tuple(map(sum, zip(*self.decks(seats), strict=True)))

    def stack_for(self, seats: int) -> int:
        return self.stack_size[min(seats, MAX_SEATS) - MIN_SEATS]

    def stacks_for(self, seats: int) -> tuple[int, ...]:
        return (self.stack_for(seats),) * seats

    def partner_of(self, seat: int, seats: int) -> int | None:
        """They sit opposite."""
        return (seat + seats // 2) % seats if self.partners else None

    def builds_for(self, seats: int) -> int:
        by_seats = self.builds_by_seats
        return by_seats[min(seats, MAX_SEATS) - MIN_SEATS] if by_seats else self.build_piles

    def for_table(self, seats: int) -> "Rules":
        builds = self.builds_for(seats)
        return self if builds == self.build_piles else replace(self, build_piles=builds)

    def points_for(self, cards_left: int) -> int:
        """What a winner scores, with that many cards in the other stacks."""
        return self.points.win + self.points.per_card * cards_left

    def champion(self, points: Sequence[tuple[str, int]]) -> str:
        """Who has won the match, if anyone has. Partners can reach its end together."""
        most = max((each for _, each in points), default=0)
        names = [name for name, each in points if each == most and 0 < self.match_to <= most]
        return " with ".join(names[: 1 + self.partners])

    def can_store(self, face: int) -> bool:
        return face > 0 and self.storable_bits >> face & 1 == 1

    @property
    def has_spites(self) -> bool:
        return self.faces[-1].is_spite

    @property
    def fewest_seats(self) -> int:
        return 2 * MIN_SEATS if self.partners else MIN_SEATS

    @property
    def table_sizes(self) -> range:
        """The numbers of players that the rules allow, and the cards are enough for."""
        step, most = 2 if self.partners else 1, self.fewest_seats
        while most + step <= self.max_players and not self.shortage(most + step):
            most += step
        return range(self.fewest_seats, most + 1, step)

    @property
    def most_seats(self) -> int:
        return self.table_sizes[-1]

    def shortage(self, seats: int, stacks: Sequence[int] | None = None) -> str | None:
        """Why the cards cannot be dealt to that many, if they cannot."""
        sizes = [sum(deck) for deck in self.decks(seats)]
        stacked = seats * self.stack_for(seats) if stacks is None else sum(stacks)
        room = min(sizes[0], sum(sizes) - seats * self.hand_size)
        if sum(sizes) > MAX_CARDS:
            return f"{seats} players would use {sum(sizes)} cards. Cut `deck` to {MAX_CARDS} in all"
        if stacks and stacked > room:
            return (
                f"their stacks come to {stacked} cards, and the deck has room for {room}. "
                f"Make them {stacked - room} shorter in all"
            )
        if stacked > sizes[0]:
            return (
                f"{seats} stacks need {stacked} cards but `deck` has {sizes[0]}. "
                "Lower `stack_size` or add cards to `deck`"
            )
        if stacked > room:
            return (
                f"{seats} stacks and hands need {stacked + seats * self.hand_size} cards but there "
                f"are {sum(sizes)}. Lower `stack_size` or `hand_size`, or add cards to `deck`"
            )
        return None

    def check_seats(self, seats: int, stacks: Sequence[int] | None = None) -> None:
        """`stacks` has a size for each seat, if those are not the rules' own."""
        if self.partners and (seats % 2 or seats < self.fewest_seats):
            sizes = listed([str(size) for size in self.table_sizes], "or")
            fix = "Add a player or a bot" if seats < self.most_seats else "Have one sit out"
            raise BadRules(
                f"With partners these rules are for {sizes} players, not {seats}. "
                f"{fix}, or play without partners."
            )
        if not MIN_SEATS <= seats <= self.max_players:
            fix = f" A rule file with `max_players = {seats}` seats that many." * (
                2 < seats <= MAX_SEATS
            )
            raise BadRules(
                f"The {self.name} rules are for {MIN_SEATS} to {self.max_players} players, "
                f"not {seats}.{fix}"
            )
        if stacks is not None and (len(stacks) != seats or min(stacks) < 1):
            raise BadRules(f"Give each of the {seats} seats a stack size, from 1 card up.")
        if shortage := self.shortage(seats, stacks):
            raise BadRules(f"The {self.name} rules cannot seat {seats}: {shortage}.")

    def to_dict(self) -> dict[str, Any]:
        """Plain data with every key of a rule file, which `rules_from_dict` reads back."""
        data = {key.name: getattr(self, key.name) for key in fields(self) if key.init}
        for key in ("deck", "second_deck"):
            data[key] = {str(card): data[key][card] for card in Card if data[key][card]}
        data["stack_size"] = _by_seats(self.stack_size)
        data["build_piles"] = _by_seats(data.pop("builds_by_seats")) or self.build_piles
        data["red"] = [str(card) for card in self.red]
        # Naming each wild would name cards that another release may not know.
        if all(card in self.red for card in Card if card.is_wild):
            data["red"] = [*(str(card) for card in self.red if not card.is_wild), "wilds"]
        data["points"] = self.points._asdict()
        data["forced"] = list(self.forced)
        data["wild_never"] = list(self.wild_never)
        return data


def lies_in_order(face: int, top: int) -> bool:
    """Whether a card may go on a store pile, where the order matters. An empty pile's top is 0."""
    return not top or face >= WILD or top >= WILD or 0 <= top - face <= 1


def _by_seats(sizes: tuple[int, ...]) -> dict[str, int]:
    return {str(seats): size for seats, size in enumerate(sizes, MIN_SEATS)}
