"""A short scripted game that teaches each kind of move once."""

import asyncio
from fnmatch import fnmatch
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.rules import IllegalMove, Move
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.position import position
from p2pspite.session.base import Session
from p2pspite.session.table_state import Ending, SeatState, Stage, TableState

_ME = 0
_START = """
    p1 stack: 4 9 13 1
    p1 hand: 1 2 3 7 stop
    p2 stack: 6 ? ?
    p2 hand: 5 8 10 11 12
    draw: 6 steal 10 11 12 3 5 8 8 9
"""


class Exercise(NamedTuple):
    move: str  # a pattern; with nothing to say, the script makes this move itself
    lesson: str = ""
    typed: str = ""
    keys: str = ""  # the same move on the full screen


EXERCISES = (
    Exercise(
        "play 1 b1",
        "You win by emptying your stack, whose top card is your UP card: a 4. Build piles count "
        "up from 1, and a 1 must be played at once.",
        "1",
        "press its letter, c, then Enter",
    ),
    Exercise(
        "play 2 b1",
        "The pile now needs a 2. A 2 that fits must be played too. In a real game, such forced "
        "moves play themselves.",
        "2",
        "the cursor is on it, so press Enter, then Enter again",
    ),
    Exercise(
        "play 3 b1",
        "All other moves are your choice, and you may make as many as you can. Play the 3, to "
        "make way for your UP card.",
        "3",
        "click it and then the pile, or press e and Enter",
    ),
    Exercise(
        "play up b1",
        "Now your UP card fits. Only these plays bring you nearer to winning, so take them.",
        "up",
        "press u, then Enter",
    ),
    Exercise(
        "store 7 s?",
        "Nothing else fits. End your turn by putting a hand card on one of your four store "
        "piles, where it waits for later. Store the 7.",
        "store 7 s1",
        "press f, then the pile's number, 1",
    ),
    Exercise("pass"),
    Exercise("play 5 b1"),
    Exercise(
        "spite stop",
        "Tutor's UP card, a 6, now fits! But you hold a Spite, and Spites can be played out of "
        "turn. Yours, stop, ends their turn.",
        "stop",
        "press g, then Enter",
    ),
    Exercise(
        "play 6 b1",
        "Your turn, and you drew up to five cards. Play your own 6, so that Tutor cannot.",
        "6",
        "press c, then Enter",
    ),
    Exercise(
        "play s? b1",
        "The top card of each of your store piles can be played too. Play the 7 that you stored.",
        "7",
        "press Enter twice",
    ),
    Exercise(
        "wild steal up b1",
        "You have no 8, but every Spite is also a Wild. A Wild is covered at once by the next "
        "card: here steal as the 8, and your UP card, the 9.",
        "wild steal up b1",
        "press u, then Enter",
    ),
    Exercise(
        "play 10 b1", "Your UP card is now a 13. Build toward it: the 10.", "10", "Enter twice"
    ),
    Exercise("play 11 b1", "Then the 11.", "11", "Enter twice"),
    Exercise(
        "play 12 b1", "Play your last card, the 12, and you draw five more.", "12", "Enter twice"
    ),
    Exercise("play up b1", "A 13 completes the pile. Play yours.", "up", "press u, then Enter"),
    Exercise(
        "malice p2",
        "Completing a pile earns malice: a card goes under the stack of anyone you name.",
        "malice p2",
        "press Tutor's number, 2",
    ),
    Exercise("play up b1", "Your last stack card is a 1. Play it and win.", "up", "u, then Enter"),
)

_FAREWELL = (
    "That is the whole game. In a real one, `hint` suggests a move, `help` lists the keys and "
    "`rules` has the details. Play again to meet an easy bot."
)


class TutorialSession(Session):
    def __init__(self, nickname: str, pace: float, plain: bool, by_touch: bool = False) -> None:
        self._by_touch = by_touch
        self._game = position(_START)
        self._nickname = nickname
        self._pace = pace
        self._has_begun = False
        self.wants_a_game = False
        self._plain = plain
        self._done = 0
        self._closed = asyncio.Event()
        super().__init__()

    async def run(self) -> None:
        self._has_begun = True
        self._refresh()
        await self._closed.wait()

    def close(self) -> None:
        self._closed.set()

    def leave(self) -> None:
        self.close()

    def rematch(self) -> None:
        if not self._game.result:
            raise SpiteError("The tutorial is not over yet. To stop, type `quit`.")
        self.wants_a_game = True
        self.close()

    def new_match(self) -> None:
        self.rematch()

    def hold(self) -> None:
        raise SpiteError("There is no hurry: the tutorial waits for you.")

    def autoplay(self, bot: str | None) -> None:
        raise SpiteError("The tutorial is yours to play. To stop, type `quit`.")

    def choose(self, move: Move) -> None:
        if self._game.result or not EXERCISES[self._done].lesson:
            raise IllegalMove("It is not your move.")
        if not fnmatch(str(move), (step := EXERCISES[self._done]).move):
            raise IllegalMove(f"Keep that for a real game. Here, type `{step.typed}`.")
        self._apply(move)

    def _apply(self, move: Move) -> None:
        notes: list[Note] = []
        self._game.notes = notes
        self._game.apply(move)
        self._done += 1
        if not self._game.result and not (step := EXERCISES[self._done]).lesson:
            asyncio.get_running_loop().call_later(self._pace, self._apply, Move.parse(step.move))
        self._refresh(*narrate(notes, _ME))

    def _derive(self) -> TableState:
        view, result = self._game.view(_ME), self._game.result
        if result:
            coach = _FAREWELL
        elif (step := EXERCISES[self._done]).lesson:
            coach = f"{step.lesson} Type `{step.typed}`"
            coach += "." if self._plain else f", or: {step.keys}."
            if self._by_touch:
                coach = f"{step.lesson} Tap what is lit."
                view = view.with_only(move for move in view.legal if fnmatch(str(move), step.move))
        else:
            view, coach = view.without_moves, "Now Tutor plays. Watch the build pile."
        me = SeatState(self._nickname, you=True, points=int(bool(result)))
        return TableState(
            Stage.BETWEEN_GAMES if result else Stage.PLAYING,
            self._game.rules,
            "Tutorial",
            (me, SeatState("Tutor", bot=True)),
            pace=self._pace,
            view=view if self._has_begun else None,
            coach=coach if self._has_begun else "",
            ending=result and Ending(*result),
        )
