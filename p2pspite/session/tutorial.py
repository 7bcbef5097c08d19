"""A short scripted game that teaches each kind of move once."""

import asyncio

from p2pspite.rules import IllegalMove, Move
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.position import position
from p2pspite.session import commands
from p2pspite.session.base import Session
from p2pspite.session.states import Dealing, Ended, Playing, State
from p2pspite.session.table import Ending, Lesson, Own, SeatState, Setup, Table

_ME = 0
_START = """
    p1 stack: 4 9 13 1
    p1 hand: 1 2 3 7 stop
    p2 stack: 6 ? ?
    p2 hand: 5 8 10 11 12
    draw: 6 steal 10 11 12 3 5 8 8 9
"""


# Where there is nothing to say, the script makes the move itself.
LESSONS = (
    Lesson(
        "play 1 b1",
        "You win by emptying your stack, whose top card is now a 4. Build piles count "
        "up from 1, and a 1 must be played at once.",
        "1",
        "press its letter, c, then Enter",
    ),
    Lesson(
        "play 2 b1",
        "That 1 now takes a 2. A 2 that fits must be played too. In a real game, such forced "
        "moves play themselves.",
        "2",
        "the cursor is on it, so press Enter, then Enter again",
    ),
    Lesson(
        "play 3 b1",
        "All other moves are your choice, and you may make as many as you can. Play the 3, to "
        "make way for the 4 on your stack.",
        "3",
        "click it and then the pile, or press e and Enter",
    ),
    Lesson(
        "play up b1",
        "Now the 4 on your stack fits. Only these plays bring you nearer to winning, so take them.",
        "up",
        "press u, then Enter",
    ),
    Lesson(
        "store 7 s?",
        "Nothing else fits. End your turn by putting a hand card on one of your four store "
        "piles, where it waits for later. Store the 7.",
        "store 7 s1",
        "press f, then the pile's number, 1",
    ),
    Lesson("pass"),
    Lesson("play 5 b1"),
    Lesson(
        "spite stop",
        "The 6 on Tutor's stack now fits! But you hold a Spite, and Spites can be played out of "
        "turn. Yours, stop, ends their turn.",
        "stop",
        "press g, then Enter",
    ),
    Lesson(
        "play 6 b1",
        "Your turn, and you drew up to five cards. Play your own 6, so that Tutor cannot.",
        "6",
        "press c, then Enter",
    ),
    Lesson(
        "play s? b1",
        "The top card of each of your store piles can be played too. Play the 7 that you stored.",
        "7",
        "press Enter twice",
    ),
    Lesson(
        "wild steal up b1",
        "You have no 8, but every Spite is also a Wild. A Wild is covered at once by the next "
        "card: here steal as the 8, and then the 9 from your stack.",
        "wild steal up b1",
        "press u, then Enter",
    ),
    Lesson(
        "play 10 b1", "Your stack now shows a 13. Build toward it: the 10.", "10", "Enter twice"
    ),
    Lesson("play 11 b1", "Then the 11.", "11", "Enter twice"),
    Lesson(
        "play 12 b1", "Play your last card, the 12, and you draw five more.", "12", "Enter twice"
    ),
    Lesson("play up b1", "A 13 completes the pile. Play yours.", "up", "press u, then Enter"),
    Lesson(
        "malice p2",
        "Completing a pile earns malice: a card goes under the stack of anyone you name.",
        "malice p2",
        "press Tutor's number, 2",
    ),
    Lesson("play up b1", "Your last stack card is a 1. Play it and win.", "up", "u, then Enter"),
)

_WATCH = Lesson("", "Now Tutor plays. Watch the build pile.")
_FAREWELL = Lesson(
    "",
    "That is the whole game. In a real one you can ask for a hint, and read the rules at any time. "
    "Play again to meet the easiest bot.",
)
NOT_THE_LESSON = "Keep that for a real game. Here, do as the lesson says."


class TutorialSession(Session):
    """The scripted game. It takes only the move that its lesson asks for."""

    def __init__(self, nickname: str, pace: float) -> None:
        self.wants_a_game = False
        self._game = position(_START)
        self._nickname = nickname
        self._pace = pace
        self._has_begun = False
        self._done = 0
        self._closed = asyncio.Event()
        super().__init__()

    async def run(self) -> None:
        self._has_begun = True
        self._refresh()
        await self._closed.wait()

    def close(self) -> None:
        self._closed.set()

    def do(self, command: commands.Command) -> None:
        match command:
            case commands.Choose(move) if not self._game.result and LESSONS[self._done].text:
                if not LESSONS[self._done].asks_for(move):
                    raise IllegalMove(NOT_THE_LESSON)
                self._apply(move)
            case commands.Rematch() if self._game.result:
                self.wants_a_game = True
                self.close()
            case commands.Leave():
                self.close()
            case commands.Attend():
                pass
            case _:
                command.refuse()

    def _apply(self, move: Move) -> None:
        notes: list[Note] = []
        self._game.notes = notes
        self._game.apply(move)
        self._done += 1
        if not self._game.result and not (step := LESSONS[self._done]).text:
            asyncio.get_running_loop().call_later(self._pace, self._apply, Move.parse(step.move))
        self._refresh(*narrate(notes, _ME))

    def _derive(self) -> State:
        view, result, own = self._game.view(_ME), self._game.result, Own(Setup.TUTORIAL)
        me = SeatState(self._nickname, you=True, points=int(bool(result)))
        table = Table("Tutorial", view.rules, seats=(me, SeatState("Tutor", bot=True)))
        if result:
            return Ended(
                own=own, table=table, view=view, ending=Ending.of(result), lesson=_FAREWELL
            )
        if not self._has_begun:
            return Dealing(own=own, table=table)
        if (lesson := LESSONS[self._done]).text:
            return Playing(own=own, table=table, view=view, lesson=lesson)
        return Playing(own=own, table=table, view=view.without_moves, lesson=_WATCH)
