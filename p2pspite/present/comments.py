"""A review's findings, in words."""

from p2pspite.common.text import count
from p2pspite.review.coach import Judged
from p2pspite.review.game_review import GameReview
from p2pspite.review.replay import Replay
from p2pspite.rules import Kind, Move, View
from p2pspite.session.words import Narrator


def outcome(replay: Replay) -> str:
    ending = replay.ending
    return Narrator(replay.names, None).ending(ending) if ending else "The game is unfinished."


def play_and_luck(review: GameReview, seat: int) -> list[str]:
    if review.bot or not (shares := review.play_and_luck(seat)):
        return []

    def effect(share: float) -> str:
        points = count(abs(round(100 * share)), "point")
        return f"{'raised' if share > 0 else 'lowered'} it by {points}"

    name, even = review.replay.names[seat], 1 / review.sides
    play, luck = map(effect, shares)
    if len({len(stack) for stack in review.replay.frames[0].game.stacks}) > 1:
        start, cards = f"An even chance is {even:.0%}", "stacks and cards"
    else:
        start, cards = f"{name} began with a chance of {even:.0%}", "cards"
    return [f"{start}. In all, the moves {play}, and the {cards} {luck}."]


def chances_in_words(own: list[Judged]) -> str:
    step = max(1, len(own) // 8)
    return ", ".join(f"{each.win_chance:.0%} at move {each.n}" for each in own[::step]) + "."


def comment_on(review: GameReview, each: Judged) -> list[str]:
    narrator = Narrator(review.replay.names, None)
    made, best = (_in_words(narrator, each.view, move) for move in (each.move, each.best))
    where = f"{'Before move' if each.move.kind is Kind.PASS else 'Move'} {each.n}"
    cost = f", which cost {each.loss:.0%} of a win" if each.loss >= 0.005 else ""
    if review.bot:
        return [f"{where}: {made}{cost}. {review.bot}: {best}."]
    if each.best is each.move:
        return [f"{where}: {made}. No move was better."]
    return [f"{where}: {made}{cost}.", f"Better: {best}. {each.reason}"]


def _in_words(narrator: Narrator, view: View, move: Move) -> str:
    if move.kind is Kind.PASS:
        return "no Spite"
    option = narrator.option(view, move)
    return f"malice on {option}" if move.kind is Kind.MALICE else option
