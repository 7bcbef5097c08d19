"""A player's habits, in words, and a screen of the person's own."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from p2pspite.common.text import count, listed
from p2pspite.present.parts import Form, Item, Line, button
from p2pspite.present.presenter import FormPresenter, FrontEnd
from p2pspite.present.review import open_record
from p2pspite.review.habits import Habit, Reviewed, Slip, habits_in, reviewed
from p2pspite.review.recent import RecentGames

MOST_GAMES = 30
MOST_SHOWN = 5


def heading(games: Sequence[Reviewed]) -> str:
    names = listed([*dict.fromkeys(name for game in games for name in game.judged)])
    return f"The habits of {names} in {count(sum(bool(game.judged) for game in games), 'game')}"


def costliest(games: Sequence[Reviewed]) -> Iterator[tuple[Habit, str]]:
    """Each with a sentence on it. Its cost is for one seat in one game."""
    seats = sum(len(game.judged) for game in games)
    for habit in habits_in(games)[:MOST_SHOWN]:
        cost = f"{habit.loss / seats:.1%} of a win in each game"
        yield habit, f"{habit.words}: {count(habit.times, 'time')}, costing {cost}."


class Habits(FormPresenter):
    """Reviews the person's last games, and offers an example of what costs them most."""

    def __init__(self, front: FrontEnd) -> None:
        super().__init__(front)
        self._title = "Your habits"
        self._items: list[Item] = [Line("Reviewing your games...", "faint")]
        self._reviewing = front.start(self._review())

    def stop(self) -> None:
        self._reviewing.cancel()

    def form(self) -> Form:
        return Form(self._title, [*self._items, self.closing()])

    async def _review(self) -> None:
        games: list[Reviewed] = []
        paths = await asyncio.to_thread(lambda: RecentGames(MOST_GAMES).paths)
        for number, path in enumerate(paths, 1):
            if not self.front.settings.plain:
                self._items = [Line(f"Reviewing game {number} of {len(paths)}...", "faint")]
                self.front.changed()
            games.append(await self.front.think(self, partial(reviewed, path, is_own=True)))
        self._items = []
        for n, (habit, words) in enumerate(costliest(games), 1):
            see = button(str(n), "See an example", self._see, habit.examples[0], word=f"see {n}")
            self._items += [Line(words), see]
        if not any(game.judged for game in games):
            self._items = [Line("Play a few games first, by hand: autoplay does not count.")]
        else:
            self._title = heading(games)
            self._items = self._items or [Line("No move of yours could be bettered.")]
        self._items += [Line(game.problem, "warning") for game in games if game.problem][:1]

    def _see(self, slip: Slip) -> None:
        open_record(self.front, slip.file, slip.seat, with_review=True, move=slip.n)
