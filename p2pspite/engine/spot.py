"""A position as one seat plans over it, and what each move does to it."""

from typing import Final

from p2pspite.engine.features import NEW_HAND, NEW_UP, STOPPED, THEIR_MOVE, TURN_OVER
from p2pspite.engine.pieces import (
    Builds,
    Pieces,
    Side,
    alone,
    heading_for,
    members,
    teamed,
    with_member,
)
from p2pspite.rules import moves
from p2pspite.rules.cards import WILD, Card
from p2pspite.rules.game import Game
from p2pspite.rules.moves import (
    FROM_PARTNER,
    FROM_STORE,
    FROM_UP,
    NOWHERE,
    Kind,
    Move,
    as_its_own,
    up_of,
)

MID_TURN: Final = -1  # no pause: the plan goes on

BUILD: Final = 0
STORE: Final = 1
SHOW: Final = 2
SPITE: Final = 3
PASS: Final = 4
MALICE: Final = 5

# Any other Spite is only a Wild to the engine.
STOP: Final = int(Card.STOP)
STEAL: Final = int(Card.STEAL)
SWAP: Final = int(Card.SWAP)
BURY: Final = int(Card.BURY)
SWEEP: Final = int(Card.SWEEP)


class Spot:
    """A position as one seat plans over it.

    `rivals` are in the order in which they will move, and `wait` of them move before `me`.
    With partners, each of those is a team.
    It also has the move that led to it from `before`, which names a build pile by its height.
    """

    def __init__(self, builds: Builds, me: Side, rivals: list[Side], wait: int, pause: int) -> None:
        self.builds = builds
        self.me = me
        self.rivals = rivals
        self.wait = wait
        self.pause = pause
        self.before: Spot | None = None
        self.kind = PASS
        self.origin = NOWHERE
        self.cover = NOWHERE
        self.pile = NOWHERE
        self.seat = NOWHERE
        self.rank = 0  # while it waits to be searched: the lower, the sooner
        self.odds = 0.0  # once it is judged: the log of the odds on winning

    def rivals_code(self) -> int:
        code = 0
        for rival in self.rivals:
            code = (code * 3 + rival.code) & (1 << 54) - 1
        return code

    def key(self) -> int:
        return self.builds.code + self.me.code + 5 * self.rivals_code()

    def as_if_alone(self) -> "Spot":
        """With each team as one player, which is all that the network knows of."""
        builds = self.builds
        rivals = [heading_for(rival, builds) for rival in self.rivals]
        return Spot(builds, heading_for(self.me, builds), rivals, self.wait, self.pause)

    def path(self) -> list["Spot"]:
        """The position after each move of the plan that ends here."""
        found, spot = [], self
        while spot.before is not None:
            found.append(spot)
            spot = spot.before
        found.reverse()
        return found

    def move_in(self, game: Game) -> Move:
        """The move that led here, for the game that `before` stands for."""
        kind, origin = self.kind, self.origin
        if kind == BUILD:
            slot = _slot_of(game, self.pile)
            if self.cover == NOWHERE:
                return moves.play(origin, slot)
            return moves.wild(origin, self.cover, slot)
        if kind == STORE:
            return moves.store(origin, self.pile)
        if kind == SPITE:
            pile = _slot_of(game, self.pile) if origin == SWEEP else self.pile
            seat = None if self.seat == NOWHERE else self.seat
            return moves.spite(origin, seat, None if pile == NOWHERE else pile)
        if kind == MALICE:
            return moves.malice(self.seat)
        return moves.SHOW if kind == SHOW else moves.PASS


def spot_in(pieces: Pieces, game: Game, seat: int) -> Spot:
    """It reads only what that seat may know."""
    seats, active = len(game.hands), game.active
    rivals: list[Side] = []
    wait = 0
    for step in range(game.hot.across or seats):
        other = (active + step) % seats
        if other not in game.playing:
            other = game.partner_of(other)
        if seat == other or seat == game.partner_of(other):
            wait = len(rivals)
        elif other in game.playing:
            rivals.append(_side(pieces, game, other, False))
    me = _side(pieces, game, seat, True)
    builds = pieces.builds([len(pile) for pile in game.builds])
    if active != seat:
        pause = THEIR_MOVE
    elif _awaits_an_up_card(me):  # these two are met only where a plan has ended
        pause = NEW_UP
    else:
        pause = NEW_HAND if game.held[seat] & 1 else MID_TURN
    return Spot(builds, me, rivals, wait, pause)


def _side(pieces: Pieces, game: Game, seat: int, is_own: bool) -> Side:
    side = pieces.side(seat, game.stacks[seat], game.hands[seat], game.stores[seat], is_own)
    mate = game.partner_of(seat)
    if mate == seat or mate not in game.playing:
        return side
    return teamed(
        side, pieces.side(mate, game.stacks[mate], game.hands[mate], game.stores[mate], False)
    )


def after(pieces: Pieces, spot: Spot, game: Game, move: Move) -> Spot:
    """What any legal move of the game that `spot` stands for leads to."""
    kind = move.kind
    if kind is Kind.PLAY or kind is Kind.WILD:
        return built(pieces, spot, move.origin, move.cover_origin, len(game.builds[move.pile]))
    if kind is Kind.STORE:
        return stored(pieces, spot, move.origin, move.pile)
    if kind is Kind.SPITE:
        pile = len(game.builds[move.pile]) if move.origin == SWEEP else move.pile
        return spited(pieces, spot, move.origin, move.seat, pile)
    if kind is Kind.MALICE:
        return _maliced(spot, move.seat)
    return shown(pieces, spot) if kind is Kind.SHOW else passed(spot)


def built(pieces: Pieces, spot: Spot, origin: int, cover: int, height: int) -> Spot:
    me, rivals, reached = _without(pieces, spot.me, origin), spot.rivals, height + 1
    if cover != NOWHERE:
        me, reached = _without(pieces, me, cover), height + 2
    if reached == pieces.run:
        reached = 0
        if pieces.has_malice and me.stack:
            leader = _longer(leader_of(rivals))
            rivals = _with(rivals, _restacked(leader, leader.up, leader.stack + 1))
    builds = pieces.changed(spot.builds, height, reached)
    found = _next(spot, BUILD, builds, me, rivals, _pause_for(spot, me))
    found.origin, found.cover, found.pile = origin, cover, height
    return found


def stored(pieces: Pieces, spot: Spot, face: int, pile: int) -> Spot:
    me, heaps = alone(spot.me), spot.me.heaps.copy()
    heaps[pile] = pieces.pushed(heaps[pile], face)
    me = with_member(spot.me, Side(me.seat, me.up, me.stack, pieces.less(me.hand, face), heaps))
    found = _next(spot, STORE, spot.builds, me, spot.rivals, TURN_OVER)
    found.origin, found.pile, found.wait = face, pile, len(spot.rivals)
    return found


def shown(pieces: Pieces, spot: Spot) -> Spot:
    me = alone(spot.me)
    if me.hand.size == pieces.hand_size:
        me = Side(me.seat, me.up, me.stack, pieces.holding([]), me.heaps)
    found = _next(spot, SHOW, spot.builds, with_member(spot.me, me), spot.rivals, TURN_OVER)
    found.wait = len(spot.rivals)
    return found


def passed(spot: Spot) -> Spot:
    return _next(spot, PASS, spot.builds, spot.me, spot.rivals, THEIR_MOVE)


def spited(pieces: Pieces, spot: Spot, face: int, seat: int, pile: int) -> Spot:
    builds, me, rivals = spot.builds, _without(pieces, alone(spot.me), face), spot.rivals
    target = rivals[0]
    for rival in _players(rivals):
        if rival.seat == seat:
            target = rival
    if face == SWAP:
        rivals = _with(rivals, _restacked(target, me.up, target.stack))
        me = _restacked(me, target.up, me.stack)
    elif face == BURY:
        rivals = _with(rivals, _restacked(target, 0, target.stack))
    elif face == SWEEP:
        builds = pieces.changed(builds, pile, 0)
    elif face == STEAL:
        hand = pieces.holding([*me.hand.faces, target.heaps[pile].top])
        me = Side(me.seat, me.up, me.stack, hand, me.heaps)
        rivals = _with(rivals, _without(pieces, target, FROM_STORE + pile))
    me = with_member(spot.me, me)
    found = _next(spot, SPITE, builds, me, rivals, _pause_for(spot, me))
    if face == STOP:
        found.pause, found.rivals, found.wait = STOPPED, rivals[1:] + rivals[:1], spot.wait - 1
    found.origin, found.seat, found.pile = face, seat, pile
    return found


def spites_from(pieces: Pieces, spot: Spot, found: list[Spot], even_idle: bool) -> None:
    """Add each way to play a Spite, at any rival. An idle one swaps two equal cards."""
    for face in spot.me.hand.kinds:
        if face <= WILD:
            continue
        if face == STOP and spot.pause == THEIR_MOVE:
            found.append(spited(pieces, spot, face, NOWHERE, NOWHERE))
        elif face == SWEEP:
            for height in spot.builds.levels:
                if height:
                    found.append(spited(pieces, spot, face, NOWHERE, height))
        for rival in _players(spot.rivals):
            can_swap = rival.stack > 0 and alone(spot.me).stack > 0
            can_swap = can_swap and (even_idle or rival.up != spot.me.up)
            if (face == SWAP and can_swap) or (face == BURY and rival.stack > 1):
                found.append(spited(pieces, spot, face, rival.seat, NOWHERE))
            elif face == STEAL:
                for pile, heap in enumerate(rival.heaps):
                    if heap.top:
                        found.append(spited(pieces, spot, face, rival.seat, pile))


def builds_from(pieces: Pieces, spot: Spot, values: int, found: list[Spot]) -> None:
    """Add the plays of these values, and with bit 0 in the set, the uses of wilds."""
    me, fitting = spot.me, spot.builds.fitting
    mates = 0 if me.mate is None else me.mate.up
    if (me.hand.values | me.tops | 1 << me.up | 1 << mates) & fitting & values:
        for origin, face in _sources(me):
            if (fitting & values) >> face & 1 and face < WILD:
                found.append(built(pieces, spot, origin, NOWHERE, face - 1))
    if not values & 1 or not (me.wilds or me.up >= WILD or mates >= WILD):
        return
    sources, taken = _sources(me), fitting & pieces.wild_values
    for origin, face in sources:
        if face < WILD:
            continue
        if pieces.needs_cover:
            for cover, value in sources:
                if 2 < value < WILD and taken >> value - 1 & 1:
                    found.append(built(pieces, spot, origin, cover, value - 2))
        else:
            for height in spot.builds.levels:
                if taken >> height + 1 & 1:
                    found.append(built(pieces, spot, origin, NOWHERE, height))


def forced_value(pieces: Pieces, spot: Spot) -> int:
    """The set of the one value that must be played now, or 0."""
    forced = (spot.me.hand.values | 1 << spot.me.up) & spot.builds.fitting & pieces.forced
    return forced & -forced


def last_card_fits(spot: Spot, side: Side) -> bool:
    return side.stack == 1 and spot.builds.fitting >> side.up & 1 == 1


def leader_of(rivals: list[Side]) -> Side:
    leader = rivals[0]
    for rival in rivals:
        if rival.stack < leader.stack:
            leader = rival
    return leader


def _maliced(spot: Spot, seat: int) -> Spot:
    me, rivals = spot.me, spot.rivals
    for player in _players([me, *rivals]):
        if player.seat == seat:
            grown = _restacked(player, player.up, player.stack + 1)
            me, rivals = with_member(me, grown), _with(rivals, grown)
    found = _next(spot, MALICE, spot.builds, me, rivals, MID_TURN if me.hand.size else NEW_HAND)
    found.seat = seat
    return found


def _sources(me: Side) -> list[tuple[int, int]]:
    """The UP cards come first."""
    sources, mate = [(FROM_UP, me.up)], me.mate
    if mate is not None:
        sources.append((up_of(mate.seat), mate.up))
    for face in me.hand.kinds:
        sources.append((face, face))
    for pile, heap in enumerate(me.heaps):
        if heap.top:
            sources.append((FROM_STORE + pile, heap.top))
    if mate is not None:
        for pile, heap in enumerate(mate.heaps):
            if heap.top:
                sources.append((up_of(mate.seat) + 1 + pile, heap.top))
    return sources


def _pause_for(spot: Spot, me: Side) -> int:
    if spot.pause == THEIR_MOVE:
        return THEIR_MOVE
    if _awaits_an_up_card(me):
        return NEW_UP
    return NEW_HAND if spot.me.hand.size and not me.hand.size else MID_TURN


def _awaits_an_up_card(me: Side) -> bool:
    own, mate = me.own, me.mate
    if own is None or mate is None:
        return not me.up
    return not me.stack or (own.stack > 0 and not own.up) or (mate.stack > 0 and not mate.up)


def _next(spot: Spot, kind: int, builds: Builds, me: Side, rivals: list[Side], pause: int) -> Spot:
    found = Spot(builds, me, rivals, spot.wait, pause)
    found.before, found.kind = spot, kind
    return found


def _without(pieces: Pieces, side: Side, origin: int) -> Side:
    own, mate = side.own, side.mate
    if own is not None and mate is not None:
        if origin >= FROM_PARTNER:
            return teamed(own, _without(pieces, mate, as_its_own(origin)))
        return teamed(_without(pieces, own, origin), mate)
    if origin < FROM_UP:
        return Side(side.seat, side.up, side.stack, pieces.less(side.hand, origin), side.heaps)
    if origin == FROM_UP:
        return _restacked(side, 0, side.stack - 1)
    heaps = side.heaps.copy()
    below = heaps[origin - FROM_STORE].below
    assert below is not None
    heaps[origin - FROM_STORE] = below
    return Side(side.seat, side.up, side.stack, side.hand, heaps)


def _restacked(side: Side, up: int, stack: int) -> Side:
    return Side(side.seat, up, stack, side.hand, side.heaps)


def _with(rivals: list[Side], changed: Side) -> list[Side]:
    return [with_member(rival, changed) for rival in rivals]


def _players(sides: list[Side]) -> list[Side]:
    return [member for side in sides for member in members(side)]


def _longer(side: Side) -> Side:
    """Whichever of a team has more cards to go."""
    mate = side.mate
    return mate if mate is not None and 2 * mate.stack > side.stack else alone(side)


def _slot_of(game: Game, height: int) -> int:
    for slot, pile in enumerate(game.builds):
        if len(pile) == height:
            return slot
    return 0
