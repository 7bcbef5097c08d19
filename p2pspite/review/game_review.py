"""A whole game's review: the chances as they went, luck and play, and the costliest decisions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from p2pspite.bots.entry import BotEntry
from p2pspite.review.coach import Judged, judge_game
from p2pspite.review.recorded import read_record
from p2pspite.review.replay import Replay, replay_of
from p2pspite.review.second_opinion import moves_of


@dataclass(frozen=True)
class GameReview:
    """A game's replay, with a judgement of each decision in it."""

    replay: Replay
    judged: tuple[Judged, ...]
    bot: str = ""  # whose moves stand for the best, if not the engine's

    def of_seat(self, seat: int) -> list[Judged]:
        return [each for each in self.judged if each.view.seat == seat]

    def marked(self, seat: int, also: int = 0) -> list[Judged]:
        """The mistakes, or else where the bot differs. `also` is the number of any lesser slip."""
        return [
            each
            for each in self.of_seat(seat)
            if (each.best is not each.move if self.bot or each.n == also else each.is_mistake)
        ]

    def play_and_luck(self, seat: int) -> tuple[float, float] | None:
        """They add up to the result, less an even share. None without a result.

        Play is what the rivals' mistakes cost, shared among the others, less what its team's did.
        Smaller losses are left to luck, since their sum would be mostly the engine's own error.
        """
        if not (ending := self.replay.ending) or not ending.reason.is_by_the_rules:
            return None
        team = seat, self.replay.frames[0].game.partner_of(seat)
        mistakes = [each for each in self.judged if each.is_mistake]
        own = sum(each.loss for each in mistakes if each.view.seat in team)
        play = (sum(each.loss for each in mistakes) - own) / (self.sides - 1) - own
        return play, (seat in ending.winners) - 1 / self.sides - play

    @property
    def sides(self) -> int:
        """How many players there were, or teams."""
        return len(self.replay.frames[0].game.sides())


def review_of(
    path: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    seat: int | None = None,
    bot: BotEntry | None = None,
    seed: int = 0,
    most: int | None = None,
) -> GameReview:
    """With `seat`, only that one's decisions. With `most`, only the first so many."""
    replay = replay_of(path)
    decisions = list(read_record(path).numbered())
    others = moves_of(bot, decisions, replay) if bot else ()
    wanted = [d for d in decisions if seat in (None, d.view.seat) and len(d.view.legal) > 1]
    judged = []
    for each in islice(judge_game(decisions, seat, seed, others), most):
        judged.append(each)
        progress(len(judged), len(wanted))
    return GameReview(replay, tuple(judged), bot.name if bot else "")
