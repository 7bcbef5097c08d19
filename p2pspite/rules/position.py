"""Reading a position from text."""

import json
import random
import re
from collections import Counter
from itertools import count

from p2pspite.common.text import clean
from p2pspite.rules.batches import Batch
from p2pspite.rules.cards import BY_NAME, FACE, SEEN, SERIAL_SHIFT, WILD, Card, Pile, spread
from p2pspite.rules.clues import CLUE_KEY, follow_clues, misfit
from p2pspite.rules.errors import BadPosition
from p2pspite.rules.game import Game
from p2pspite.rules.legal import spite_moves
from p2pspite.rules.position_text import COUNTS
from p2pspite.rules.result import Reason
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import MIN_SEATS, Rules
from p2pspite.rules.sampling import Sampler
from p2pspite.rules.schema import CHECKS, PRESETS, rules_from_dict
from p2pspite.rules.state import Phase, State

MAX_LENGTH = 20_000

_UNNAMED = 0
_SETTINGS = ("rules", "seats", "seed", "turn", "phase", "left", "result", "count")
_PILE = re.compile(r"p[1-9] (hand|up|stack|s[1-9])|b[1-9][0-9]?|draw|discard")
_KEYS = f"{', '.join(_SETTINGS)}, p1 hand, p1 up, p1 stack, p1 s1, b1, draw or discard"


def position(text: str, rules: Rules | str = "boxed") -> Game:
    """The game that `text` describes: `key: value` lines, or one line with semicolons.

        rules: boxed          # or a file; by default the `rules` argument
        seats: 3              # by default the fewest that take in every seat named
        turn: p1              # this seat has drawn and is about to move
        phase: play           # or `malice`, or `react p2`
        p1 hand: 5 9* stop    # * marks a card that everyone has seen
        p1 stack: 4 ? ?       # the UP card first; ? is any card
        p2 up: 7              # a stack of the usual size with this UP card
        p1 s1: 8 7            # a store pile, its top card last
        b1: 1 2 steal 4       # a build pile; `b1: 4` is short for 1 2 3 4
        draw: 3 12            # the top of the draw pile
        discard: 2 2          # `rest` here leaves only the named cards to draw
        seed: 0               # orders the unnamed cards

    Hands and stacks that are left out have the usual size. Their unnamed cards are, while those
    last, neither wild nor forced. The two decks count as shuffled together.

    `str` of a game or a view gives such text, with more lines for all else that it knows.
    """
    lines = _lines(text)
    rules = _rules(lines.get("rules", rules))
    lines = {key: value.lower() for key, value in lines.items()}
    game = Game.__new__(Game)
    State.__init__(game, rules, _seat_count(lines, rules))
    game.seed = _number(lines, "seed", 0)
    words = lines.get("discard", "").split()
    lines["discard"] = " ".join(word for word in words if word != "rest")
    _set_ending(game, lines)
    for seat in game.playing:
        game.hands[seat] = (_UNNAMED,) * rules.hand_size
        game.stacks[seat] = (_UNNAMED,) * rules.stack_for(game.seats)
    for key, value in lines.items():
        if _PILE.fullmatch(key):
            _place(game, key, _faces(key, value))
    _check_stacks(game)
    clues = {key: value for key, value in lines.items() if CLUE_KEY.fullmatch(key)}
    _fill(game, discard_rest="rest" in words, has_clues=bool(clues))
    if clues:
        follow_clues(game, clues)
        game = _guessed(game)
    _set_turn(game, lines)
    _set_counts(game, lines.get("count", ""))
    return game


def _rules(chosen: Rules | str) -> Rules:
    if isinstance(chosen, Rules):
        return chosen
    if not str(chosen).startswith("{"):
        return load_rules(chosen)
    try:
        changes = json.loads(chosen)
    except (ValueError, RecursionError):
        raise BadPosition("`rules` starts as JSON and is not. Copy the whole line.") from None
    return rules_from_dict(load_rules(_preset_named(changes)).to_dict() | changes)


def _preset_named(changes: dict[str, object]) -> str:
    name: str = CHECKS["extends"]("extends", changes.get("extends", PRESETS[0]))
    return name


def _lines(text: str) -> dict[str, str]:
    if len(text) > MAX_LENGTH:
        raise BadPosition(f"A position has at most {MAX_LENGTH} characters.")
    lines: dict[str, str] = {}
    for line in re.split(r"[;\n]", re.sub(r"#.*", "", text.removeprefix("\ufeff"))):
        if line.strip():
            key, colon, value = line.partition(":")
            key = " ".join(key.lower().split())
            if not colon or not (
                key in _SETTINGS or _PILE.fullmatch(key) or CLUE_KEY.fullmatch(key)
            ):
                raise BadPosition(
                    f"Cannot read `{clean(line, 40)}`. Write `key: value`, with {_KEYS} as the key."
                )
            if {key.replace(" up", " stack"), key.replace(" stack", " up")} & lines.keys():
                raise BadPosition(f"`{key}` is given twice. Keep one line for each pile.")
            lines[key] = value.strip()
    return lines


def _number(lines: dict[str, str], key: str, default: int) -> int:
    if not re.fullmatch(r"-?[0-9]{1,200}", value := lines.get(key, str(default))):
        raise BadPosition(f"`{key}` must be a whole number, not `{clean(value, 40)}`.")
    return int(value)


def _seat_count(lines: dict[str, str], rules: Rules) -> int:
    mentions = " ".join([*lines, lines.get("turn", ""), lines.get("phase", "")])
    named = re.findall(r"\bp([1-9])\b", mentions)
    highest = max([MIN_SEATS, *map(int, named)])
    fewest = max(4, highest + highest % 2) if rules.partners else highest
    rules.check_seats(seats := _number(lines, "seats", fewest))
    if highest > seats:
        raise BadPosition(f"There is no p{highest} among {seats} seats. Raise `seats`.")
    return seats


def _faces(key: str, value: str) -> Pile:
    names = {"?": _UNNAMED, **BY_NAME}
    words = value.replace(",", " ").split()
    if key.endswith(("hand", "stack")):
        names |= {f"{name}*": card | SEEN for name, card in BY_NAME.items() if f"{name}*" in words}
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
        game.stacks[seat] = faces
    else:
        piles = game.stores[seat] if owner else game.builds
        if int(pile[1:]) > len(piles):
            raise BadPosition(
                f"`{key}`: in these rules the last such pile is {pile[0]}{len(piles)}."
            )
        piles[int(pile[1:]) - 1] = faces if owner else _build(game, key, faces)


def _check_stacks(game: Game) -> None:
    has_won = game.result.winners if game.result and game.result.reason is Reason.STACK else ()
    for seat in game.playing:
        if not game.cards_to_go(seat) and seat not in has_won:
            owner = f"p{seat + 1}"
            raise BadPosition(f"`{owner} stack` needs a card: with none, {owner} has already won.")


def _build(game: Game, key: str, faces: Pile) -> Pile:
    rules = game.rules
    if len(faces) == 1 and _UNNAMED < faces[0] < WILD:
        faces = tuple(range(1, faces[0] + 1))
    if any(face != value and face < WILD for value, face in enumerate(faces, 1)):
        raise BadPosition(f"`{key}` must go up from 1, as in `1 2 3`, or be its height, as in `3`.")
    if len(faces) >= rules.complete_at + bool(game.result):
        raise BadPosition(f"`{key}` must be lower than {rules.complete_at}, which completes it.")
    return faces


def _fill(game: Game, discard_rest: bool, has_clues: bool) -> None:
    """Give each place a card, and put those left over under the draw pile.

    With clues, an unnamed card gets its face from them, later.
    """
    rules, totals = game.rules, game.rules.totals(game.seats)
    named = Counter(card & FACE for card in game.cards())
    for card in Card:
        if named[card] > totals[card]:
            raise BadPosition(
                f"The position has {named[card]} of the card {card}, and these rules have "
                f"{totals[card]}. Remember the cards inside the build piles."
            )
    spare = spread([total - named[face] if face else 0 for face, total in enumerate(totals)])
    if named[_UNNAMED] > len(spare):
        raise BadPosition(f"The position needs more than the {sum(totals)} cards of these rules.")
    if has_clues and named[_UNNAMED] < len(spare):
        raise misfit("shuffle")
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

    serials, unnamed = count(1), iter([_UNNAMED] * len(fillers) if has_clues else fillers)

    def dealt(pile: Pile, mark: int = 0) -> Pile:
        return tuple(next(serials) << SERIAL_SHIFT | mark | (f or next(unnamed)) for f in pile)

    game.stores = [[dealt(pile, SEEN) for pile in piles] for piles in game.stores]
    game.discard = dealt(game.discard, SEEN)
    builds, game.builds = game.builds, [()] * len(game.builds)
    for slot, pile in enumerate(builds):
        game.set_build(slot, dealt(pile, SEEN))
    # As in a real game, a card that can be stolen has a lower serial than any still to be drawn.
    game.replace_hidden(dealt)
    for seat, stack in enumerate(game.stacks):
        if stack:
            game.turn_up(seat)
    game.next_serial = next(serials)
    game.batches = (Batch(range(1, game.next_serial), totals, exact=True),)


def _guessed(game: Game) -> Game:
    """With each unnamed card given a face that fits the clues."""
    if any(card & SEEN and not card & FACE for card in game.cards()):
        raise misfit("shuffle")
    if not (guess := Sampler(game).try_sample(random.Random(game.seed))):
        raise misfit("shuffle")
    guess.seed = game.seed
    return guess


def _set_ending(game: Game, lines: dict[str, str]) -> None:
    seats = {f"p{seat + 1}": seat for seat in game.playing}
    if not (gone := set(lines.get("left", "").split())) <= seats.keys():
        raise BadPosition("`left` must name seats, as in `left: p3`.")
    game.playing = tuple(seat for name, seat in seats.items() if name not in gone)
    match lines.get("result", "").split():
        case [] if len(game.sides()) >= MIN_SEATS:
            pass
        case [who, why] if who in (*seats, "nobody") and why in list(Reason):
            game.result = game.won_by(seats.get(who), Reason(why))
        case _:
            raise BadPosition(
                "`result` must be a seat or `nobody`, and a reason, as in `p1 stack`. "
                "Without it, two rivals must be left in play."
            )


def _set_counts(game: Game, text: str) -> None:
    for word in text.split():
        name, _, number = word.partition("=")
        if name not in COUNTS or not re.fullmatch("[0-9]{1,9}", number):
            raise BadPosition(f"`count` takes {', '.join(COUNTS)}, as in `count: turn=12 shows=1`.")
        least = game.next_serial if name == "serial" else 0
        setattr(game, COUNTS[name], max(least, int(number)))


def _set_turn(game: Game, lines: dict[str, str]) -> None:
    seats = {f"p{seat + 1}": seat for seat in (range(game.seats) if game.result else game.playing)}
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
