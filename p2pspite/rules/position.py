"""A position written as text, for tests and lessons."""

import random
import re
from collections import Counter
from itertools import count

from p2pspite.common.text import clean
from p2pspite.rules.batches import Batch
from p2pspite.rules.cards import BY_NAME, SEEN, SERIAL_SHIFT, WILD, Card, Pile, spread
from p2pspite.rules.errors import BadPosition
from p2pspite.rules.game import Game
from p2pspite.rules.legal import spite_moves
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import MIN_SEATS, Rules
from p2pspite.rules.state import Phase, State

MAX_LENGTH = 10_000

_UNNAMED = 0
_SETTINGS = ("rules", "seats", "seed", "turn", "phase")
_PILE = re.compile(r"p[1-9] (hand|up|stack|s[1-9])|b[1-9][0-9]?|draw|discard")
_KEYS = f"{', '.join(_SETTINGS)}, p1 hand, p1 up, p1 stack, p1 s1, b1, draw or discard"


def position(text: str, rules: Rules | str = "boxed") -> Game:
    """The game that `text` describes: `key: value` lines, or one line with semicolons.

        rules: boxed          # or a file; by default the `rules` argument
        seats: 3              # by default the highest seat named, and at least 2
        turn: p1              # this seat has drawn and is about to move
        phase: play           # or `malice`, or `react p2`
        p1 hand: 5 9 stop
        p1 stack: 4 ? ?       # the UP card first; ? is any card
        p2 up: 7              # a stack of the usual size with this UP card
        p1 s1: 8 7            # a store pile, its top card last
        b1: 1 2 steal 4       # a build pile; `b1: 4` is short for 1 2 3 4
        draw: 3 12            # the top of the draw pile
        discard: 2 2          # `rest` here leaves only the named cards to draw
        seed: 0               # orders the unnamed cards

    Hands and stacks that are left out have the usual size. Their unnamed cards are, while those
    last, neither wild nor forced. The two decks count as shuffled together.
    """
    lines = _lines(text)
    chosen = lines.get("rules", rules)
    rules = chosen if isinstance(chosen, Rules) else load_rules(chosen)
    lines = {key: value.lower() for key, value in lines.items()}
    game = Game.__new__(Game)
    State.__init__(game, rules, _seat_count(lines, rules))
    game.seed = _number(lines, "seed", 0)
    words = lines.get("discard", "").split()
    lines["discard"] = " ".join(word for word in words if word != "rest")
    for seat in game.playing:
        game.hands[seat] = (_UNNAMED,) * rules.hand_size
        game.stacks[seat] = (_UNNAMED,) * rules.stack_for(game.seats)
    for key, value in lines.items():
        if key not in _SETTINGS:
            _place(game, key, _faces(key, value))
    _fill(game, discard_rest="rest" in words)
    _set_turn(game, lines)
    return game


def diagram(game: State) -> str:
    """The game in the words that `position` reads. Hands are sorted; empty piles are left out."""
    state = game.to_dict()
    asked = f" p{game.to_act + 1}" if game.phase is Phase.REACT else ""
    piles = {}
    for number, seat in enumerate(state["seats"], 1):
        piles[f"p{number} hand"] = sorted(seat["hand"], key=lambda name: BY_NAME.get(name, 0))
        piles[f"p{number} stack"] = seat["stack"]
        piles |= {f"p{number} s{n}": pile for n, pile in enumerate(seat["stores"], 1) if pile}
    piles |= {f"b{n}": pile for n, pile in enumerate(state["builds"], 1) if pile}
    piles |= {"draw": state["draw"], "discard": state["discard"]}
    lines = [f"turn: p{game.active + 1}", f"phase: {game.phase}{asked}"]
    lines += [" ".join([f"{key}:", *(name or "?" for name in pile)]) for key, pile in piles.items()]
    return "\n".join(lines)


def _lines(text: str) -> dict[str, str]:
    if len(text) > MAX_LENGTH:
        raise BadPosition(f"A position has at most {MAX_LENGTH} characters.")
    lines: dict[str, str] = {}
    for line in re.split(r"[;\n]", re.sub(r"#.*", "", text.removeprefix("\ufeff"))):
        if line.strip():
            key, colon, value = line.partition(":")
            key = " ".join(key.lower().split())
            if not colon or not (key in _SETTINGS or _PILE.fullmatch(key)):
                raise BadPosition(
                    f"Cannot read `{clean(line, 40)}`. Write `key: value`, with {_KEYS} as the key."
                )
            if {key.replace(" up", " stack"), key.replace(" stack", " up")} & lines.keys():
                raise BadPosition(f"`{key}` is given twice. Keep one line for each pile.")
            lines[key] = value.strip()
    return lines


def _number(lines: dict[str, str], key: str, default: int) -> int:
    if not re.fullmatch(r"[0-9]{1,20}", value := lines.get(key, str(default))):
        raise BadPosition(f"`{key}` must be a whole number, not `{clean(value, 40)}`.")
    return int(value)


def _seat_count(lines: dict[str, str], rules: Rules) -> int:
    mentions = " ".join([*lines, lines.get("turn", ""), lines.get("phase", "")])
    named = re.findall(r"\bp([1-9])\b", mentions)
    highest = max([MIN_SEATS, *map(int, named)])
    rules.check_seats(seats := _number(lines, "seats", highest))
    if highest > seats:
        raise BadPosition(f"There is no p{highest} among {seats} seats. Raise `seats`.")
    return seats


def _faces(key: str, value: str) -> Pile:
    names = {"?": _UNNAMED, **BY_NAME}
    words = value.replace(",", " ").split()
    for word in words:
        if word not in names:
            raise BadPosition(f"`{key}`: `{clean(word, 40)}` is no card. Use {', '.join(names)}.")
    return tuple(int(names[word]) for word in words)


def _place(game: Game, key: str, faces: Pile) -> None:
    owner, _, pile = key.rpartition(" ")
    seat = int(owner[1:]) - 1 if owner else 0
    if pile == "draw":
        game.draw = faces
    elif pile == "discard":
        game.discard = faces
    elif pile == "hand":
        game.hands[seat] = faces
    elif pile == "up":
        if len(faces) != 1:
            raise BadPosition(f"`{key}` takes one card. For more, write `{owner} stack`.")
        game.stacks[seat] = faces + game.stacks[seat][1:]
    elif pile == "stack":
        if not faces:
            raise BadPosition(f"`{key}` needs a card: with none, {owner} has already won.")
        game.stacks[seat] = faces
    else:
        piles = game.stores[seat] if owner else game.builds
        if int(pile[1:]) > len(piles):
            raise BadPosition(
                f"`{key}`: in these rules the last such pile is {pile[0]}{len(piles)}."
            )
        piles[int(pile[1:]) - 1] = faces if owner else _build(game.rules, key, faces)


def _build(rules: Rules, key: str, faces: Pile) -> Pile:
    if len(faces) == 1 and _UNNAMED < faces[0] < WILD:
        faces = tuple(range(1, faces[0] + 1))
    if any(face != value and face < WILD for value, face in enumerate(faces, 1)):
        raise BadPosition(f"`{key}` must go up from 1, as in `1 2 3`, or be its height, as in `3`.")
    if len(faces) >= rules.complete_at:
        raise BadPosition(f"`{key}` must be lower than {rules.complete_at}, which completes it.")
    return faces


def _fill(game: Game, discard_rest: bool) -> None:
    """Give each place a real card, and put the cards left over under the draw pile."""
    rules, totals = game.rules, game.rules.totals(game.seats)
    named = Counter(game.cards())
    for card in Card:
        if named[card] > totals[card]:
            raise BadPosition(
                f"The position has {named[card]} of the card {card}, and these rules have "
                f"{totals[card]}. Remember the cards inside the build piles."
            )
    spare = spread([total - named[face] if face else 0 for face, total in enumerate(totals)])
    if named[_UNNAMED] > len(spare):
        raise BadPosition(f"The position needs more than the {sum(totals)} cards of these rules.")
    random.Random(game.seed).shuffle(spare)
    quiet_first = sorted(spare, key=lambda face: face >= WILD or face in rules.forced)
    fillers = quiet_first[: named[_UNNAMED]]
    for face in fillers:
        spare.remove(face)
    random.Random(game.seed).shuffle(spare)
    if discard_rest:
        game.discard += tuple(spare)
    else:
        game.draw += tuple(spare)

    serials, unnamed = count(1), iter(fillers)

    def dealt(pile: Pile, mark: int = 0) -> Pile:
        return tuple(next(serials) << SERIAL_SHIFT | mark | (f or next(unnamed)) for f in pile)

    game.stores = [[dealt(pile, SEEN) for pile in piles] for piles in game.stores]
    game.discard = dealt(game.discard, SEEN)
    builds, game.builds = game.builds, [()] * rules.build_piles
    for slot, pile in enumerate(builds):
        game.set_build(slot, dealt(pile, SEEN))
    # As in a real game, a card that can be stolen has a lower serial than any still to be drawn.
    game.replace_hidden(dealt)
    for seat in game.playing:
        game.turn_up(seat)
    game.next_serial = next(serials)
    game.batches = (Batch(range(1, game.next_serial), totals, exact=True),)


def _set_turn(game: Game, lines: dict[str, str]) -> None:
    seats = {f"p{seat + 1}": seat for seat in game.playing}
    if (turn := lines.get("turn", "p1")) not in seats:
        raise BadPosition(f"`turn` must be a seat such as p1, not `{clean(turn, 40)}`.")
    game.turn, game.active, game.to_act = 1, seats[turn], seats[turn]
    match lines.get("phase", "play").split():
        case ["play"]:
            pass
        case ["malice"] if game.rules.malice:
            game.phase = Phase.MALICE
        case ["react", seat] if seat in seats and seat != turn and spite_moves(game, seats[seat]):
            game.phase, game.to_act = Phase.REACT, seats[seat]
        case _:
            raise BadPosition(
                "`phase` must be `play`, `malice` (if the rules have it) or `react p2`, "
                "naming a seat that is out of turn and has a Spite to play."
            )
