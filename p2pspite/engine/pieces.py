"""The parts of a position: a hand, a store pile, the build piles, and one player's cards.

Cards are bare faces, and 0 is a face that is not known. A set of values has a bit for each. A part
never changes, and is made once, with what the network makes of it. Equal parts have equal codes.
"""

from typing import Any, Final

from p2pspite.engine import features
from p2pspite.engine.value_network import ValueNetwork
from p2pspite.rules.cards import FACE, FACE_COUNT, SEEN, WILD, Pile
from p2pspite.rules.ruleset import Rules, lies_in_order

_CODE: Final = (1 << 52) - 1  # so that a sum of codes stays a machine word
_RUN_DEPTH: Final = 5
_LEVEL_BITS: Final = 14
_MOST_LEVELS: Final = 40_000
LEVEL: Final = (1 << _LEVEL_BITS) - 1

_UP_CODES: Final = [hash((7, face, face * face)) & _CODE for face in range(FACE_COUNT)]


class Holding:
    """A hand."""

    def __init__(self, faces: tuple[int, ...], network: ValueNetwork) -> None:
        self.faces = faces  # sorted
        self.size = len(faces)
        self.kinds = sorted(set(faces))
        self.values = sum([1 << face for face in self.kinds if 0 < face < WILD])
        self.wilds = len([face for face in faces if face >= WILD])
        self.unknown = faces.count(0)
        self.code = hash((1, faces)) & _CODE
        self.features = features.hand_features(faces)
        self.total: Any = network.total(self.features)
        self.less: list[Holding | None] = [None] * FACE_COUNT


class Heap:
    """A store pile."""

    def __init__(self, below: "Heap | None", top: int, network: ValueNetwork, run: int) -> None:
        faces: list[int] = [] if below is None else [top, *below.faces]
        self.below = below
        self.top: int = top
        self.faces: list[int] = faces  # the top card first
        self.blocks: int = 0 if below is None else below.blocks + (0 < below.top < top < WILD)
        self.top_value: int = 1 << top if 0 < top < WILD else 0
        self.second_value: int = 0 if below is None else below.top_value
        self.code: int = 0 if below is None else hash((2, below.code, top)) & _CODE
        self.runs = [_run(faces, height, run) for height in range(run)]
        self.features = features.pile_features(faces, self.blocks)
        self.total: Any = network.total(self.features)
        self.more: list[Heap | None] = [None] * FACE_COUNT


class Builds:
    """The build piles, known by their heights alone."""

    def __init__(self, heights: tuple[int, ...], network: ValueNetwork, run: int) -> None:
        self.heights = heights  # sorted
        self.levels = sorted(set(heights))
        self.fitting = sum([2 << height for height in self.levels])
        # By value: the cards that the nearest pile must take first, and how many more the next.
        self.distance, self.spare = [0] * FACE_COUNT, [0] * FACE_COUNT
        for value in range(1, WILD):
            nearest = second = run
            for height in heights:
                gap = (value - 1 - height) % run
                if gap < nearest:
                    nearest, second = gap, nearest
                elif gap < second:
                    second = gap
            self.distance[value], self.spare[value] = nearest, second - nearest
        self.code = hash((3, heights)) & _CODE
        self.features = features.build_features(heights)
        self.total: Any = network.total(self.features)
        self.changed: dict[int, Builds] = {}


class Side:
    """One player's cards. A team's are those of the one who moves first, and `teamed` makes it."""

    def __init__(self, seat: int, up: int, stack: int, hand: Holding, heaps: list[Heap]) -> None:
        self.own: Side | None = None  # of a team: each of its players alone
        self.mate: Side | None = None
        self.seat = seat
        self.up = up
        self.stack = stack
        self.hand = hand
        self.heaps = heaps
        code, tops, wilds = _UP_CODES[up] + 1_000_003 * stack + hand.code, 0, hand.wilds
        for heap in heaps:
            code += heap.code
            tops |= heap.top_value
            if heap.top >= WILD:
                wilds += 1
        self.code = code
        self.tops = tops
        self.wilds = wilds  # in the hand, and on top of store piles


def teamed(own: Side, mate: Side) -> Side:
    """It has both stacks to play, and reaches the tops of both players' store piles."""
    side = Side(own.seat, own.up, own.stack + mate.stack, own.hand, own.heaps)
    side.own, side.mate = own, mate
    side.code = own.code + 7 * mate.code & _CODE
    side.tops |= mate.tops
    side.wilds += mate.wilds - mate.hand.wilds
    return side


def members(side: Side) -> list[Side]:
    return [side] if side.own is None or side.mate is None else [side.own, side.mate]


def alone(side: Side) -> Side:
    return side if side.own is None else side.own


def with_member(side: Side, member: Side) -> Side:
    """With that player's cards changed, if they are one of its own."""
    own, mate = side.own, side.mate
    if own is None or mate is None:
        return member if member.seat == side.seat else side
    if member.seat == own.seat:
        return teamed(member, mate)
    return teamed(own, member) if member.seat == mate.seat else side


def heading_for(side: Side, builds: Builds, is_nearer: bool = True) -> Side:
    """A team as one player, whose UP card is the nearer of its two, or else the other."""
    own, mate = side.own, side.mate
    if own is None or mate is None:
        return side
    is_mates = not own.stack or (
        mate.stack > 0 and (_distance(builds, mate.up) < _distance(builds, own.up)) == is_nearer
    )
    up = mate.up if is_mates else own.up
    if up != side.up:
        side = teamed(own, mate)
        side.up = up
    return side


def _distance(builds: Builds, up: int) -> int:
    """A card that has yet to be turned up counts as a fairly near one."""
    return builds.distance[up] if up else 2


class Pieces:
    """Makes the parts for one rule set and network, and keeps them. `count` says how many."""

    def __init__(self, rules: Rules, network: ValueNetwork) -> None:
        self.network = network
        self.run = run = rules.complete_at
        self.hand_size = rules.hand_size
        self.forced = rules.forced_bits
        self.storable = rules.storable_bits
        self.stores_in_order = rules.store_order != "any"
        self.wild_values = rules.wild_value_bits
        self.needs_cover = rules.wild_needs_cover
        self.has_malice = rules.malice
        self.count = 0
        # By height and value: the values that a pile must take before that one.
        self.needs = [[_between(h, up, run) for up in range(FACE_COUNT)] for h in range(run)]
        self._empty = Heap(None, 0, network, run)
        self._hands: dict[tuple[int, ...], Holding] = {}
        self._builds: dict[tuple[int, ...], Builds] = {}
        self._levels: dict[int, int] = {}

    def side(self, seat: int, stack: Pile, hand: Pile, stores: list[Pile], is_own: bool) -> Side:
        """Of one's own hand, a card that has yet to be seen counts as yet to be drawn."""
        if is_own:
            faces = [card & FACE for card in hand if card & FACE]
        else:
            faces = [card & FACE if card & SEEN else 0 for card in hand]
        heaps = []
        for pile in stores:
            heap = self._empty
            for card in pile:
                heap = self.pushed(heap, card & FACE)
            heaps.append(heap)
        return Side(seat, stack[0] & FACE if stack else 0, len(stack), self.holding(faces), heaps)

    def can_store(self, face: int, heap: Heap) -> bool:
        is_red = not self.storable >> face & 1
        return not is_red and (not self.stores_in_order or lies_in_order(face, heap.top))

    def holding(self, faces: list[int]) -> Holding:
        faces.sort()
        key = tuple(faces)
        found = self._hands.get(key)
        if found is None:
            found = self._hands[key] = Holding(key, self.network)
            self.count += 1
        return found

    def less(self, hand: Holding, face: int) -> Holding:
        found = hand.less[face]
        if found is None:
            faces = list(hand.faces)
            faces.remove(face)
            found = hand.less[face] = self.holding(faces)
        return found

    def pushed(self, heap: Heap, face: int) -> Heap:
        found = heap.more[face]
        if found is None:
            found = heap.more[face] = Heap(heap, face, self.network, self.run)
            self.count += 1
        return found

    def builds(self, heights: list[int]) -> Builds:
        heights.sort()
        key = tuple(heights)
        found = self._builds.get(key)
        if found is None:
            found = self._builds[key] = Builds(key, self.network, self.run)
            self.count += 1
        return found

    def changed(self, builds: Builds, before: int, after: int) -> Builds:
        found = builds.changed.get(before * 16 + after)
        if found is None:
            heights = list(builds.heights)
            heights[heights.index(before)] = after
            found = builds.changed[before * 16 + after] = self.builds(heights)
        return found

    def levels(self, height: int, supply: int, wilds: int) -> int:
        """For 0, 1, 2... missing cards, side by side: the values that one pile gets to need.

        Bit 0 of each stands for completing the pile.
        """
        key = supply << 6 | height << 2 | wilds
        found = self._levels.get(key)
        if found is None:
            if len(self._levels) > _MOST_LEVELS:
                self._levels = {}
            found = self._levels[key] = self._find_levels(height, supply, wilds)
        return found

    def _find_levels(self, height: int, supply: int, wilds: int) -> int:
        levels = reached = missing = 0
        is_bare = False
        for step in range(self.run):
            value = (height + step) % self.run + 1
            reached |= 1 << value
            if supply >> value & 1:
                is_bare = False
            elif wilds and not is_bare and self.wild_values >> value & 1:
                wilds, is_bare = wilds - 1, self.needs_cover
            else:
                levels |= reached << missing * _LEVEL_BITS
                missing, is_bare = missing + 1, False
                if missing == features.FAR:
                    break
            if value == self.run:
                reached |= 1
        for level in range(missing, features.FAR):
            levels |= reached << level * _LEVEL_BITS
        return levels


def missing_in(levels: int, value: int) -> int:
    for missing in range(features.FAR):
        if levels >> missing * _LEVEL_BITS + value & 1:
            return missing
    return features.FAR


def at_level(levels: int, missing: int) -> int:
    return levels >> missing * _LEVEL_BITS & LEVEL - 1


def _run(faces: list[int], height: int, run: int) -> int:
    """The values that come off a store pile in time for a build pile of that height."""
    values, last = 0, -1
    for face in faces[:_RUN_DEPTH]:
        if face < WILD:
            place = (face - 1 - height) % run
            if place <= last:
                break
            values, last = values | 1 << face, place
    return values


def _between(height: int, up: int, run: int) -> int:
    steps = (up - 1 - height) % run if 0 < up < WILD else 0
    return sum([2 << (height + step) % run for step in range(steps)])
