"""What a player does wrong again and again. One game's losses are mostly luck; their sum is not."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.review.coach import Judged, judge_game
from p2pspite.review.recorded import read_record
from p2pspite.review.replay import replay_of
from p2pspite.rules import Kind, Move, View

EXAMPLES = 3

_DOING = {
    "stack": "getting the stack card out",
    "wild": "spending a Wild",
    "gift": "building up to a rival's stack card",
    "play": "playing a card",
    "store": "ending the turn",
    "spite": "playing a Spite",
    "pass": "keeping a Spite",
    "malice": "giving the malice",
}
_OWN_WORDS = {
    ("store", "store"): "Storing the wrong card, or on the wrong pile",
    ("malice", "malice"): "Giving the malice to the wrong player",
    ("pass", "spite"): "Letting the moment for a Spite go by",
    ("spite", "pass"): "Playing a Spite that was worth keeping",
}


class Slip(NamedTuple):
    """A decision at which another move was better."""

    loss: float
    file: Path
    n: int
    seat: int
    made: str
    better: str


class Reviewed(NamedTuple):
    """One record's part."""

    names: tuple[str, ...] = ()  # of all who played
    judged: tuple[str, ...] = ()  # of those whose play was looked at
    slips: tuple[Slip, ...] = ()
    problem: str = ""  # why it could not be read


class Habit(NamedTuple):
    kind: str  # what was done, and what was better, as in store/wild
    words: str
    times: int
    loss: float  # in all, in wins
    examples: list[Slip]  # the costliest


def reviewed(path: Path, player: str = "", seed: int = 0, is_own: bool = False) -> Reviewed:
    """The play of `player`. With none, that of this folder's owner, or else everyone's.

    With `is_own`, it is the owner's or nobody's.
    """
    try:
        replay = replay_of(path)
        if player:
            seats = replay.seats_of(player)
        elif replay.is_own or is_own:
            seats = [replay.own_seat] if replay.is_own else []
        else:
            seats = list(range(len(replay.names)))
        if replay.can_go_on:  # a bot's slips would tell of its hand
            seats = [seat for seat in seats if seat == replay.own_seat]
        decisions = list(read_record(path).numbered()) if seats else []
    except SpiteError as error:
        return Reviewed(problem=str(error))
    slips = (
        Slip(each.loss, path, each.n, seat, _kind_of(each.view, each.move), _better_kind(each))
        for seat in seats
        for each in judge_game(decisions, seat, seed)
        if each.loss > 0
    )
    return Reviewed(replay.names, tuple(replay.names[seat] for seat in seats), tuple(slips))


def habits_in(games: Iterable[Reviewed]) -> list[Habit]:
    """The costliest first."""
    groups = defaultdict(list)
    for game in games:
        for slip in game.slips:
            groups[slip.made, slip.better].append(slip)
    habits = [
        Habit(
            "/".join(kinds),
            _in_words(*kinds),
            len(slips),
            sum(slip.loss for slip in slips),
            sorted(slips, reverse=True)[:EXAMPLES],
        )
        for kinds, slips in groups.items()
    ]
    return sorted(habits, key=lambda habit: -habit.loss)


def _kind_of(view: View, move: Move) -> str:
    """Few kinds, so that one fault is not spread over many habits."""
    if move.kind not in (Kind.PLAY, Kind.WILD):
        return "store" if move.kind is Kind.SHOW else move.kind.value
    if (card := view.card(move)) and card.is_wild:
        return "wild"
    if move.plays_an_up_card:
        return "stack"
    fitting = (len(view.builds[move.pile]) + 1) % view.rules.complete_at + 1
    return "gift" if any(o.up == fitting for o in view.opponents) else "play"


def _better_kind(each: Judged) -> str:
    """A plain card is played for the sake of what follows it."""
    if (kind := _kind_of(each.view, each.best)) not in ("play", "gift"):
        return kind
    return "wild" if each.more_wilds > 0 else "stack" if each.more_cleared > 0 else "play"


def _in_words(made: str, better: str) -> str:
    doing = _DOING[made][0].upper() + _DOING[made][1:]
    other = "another way to do that" if made == better else _DOING[better]
    return _OWN_WORDS.get((made, better), f"{doing}, where {other} was better")
