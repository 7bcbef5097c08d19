"""A review in words and a graph, for the screen or a pipe."""

from p2pspite.common.text import count
from p2pspite.review.coach import Judged
from p2pspite.review.comments import chances_in_words, comment_on, outcome, play_and_luck
from p2pspite.review.game_review import GameReview

MOST_LISTED = 3

_ROWS, _COLUMNS = 5, 68


def overview(review: GameReview, seat: int, *, with_graph: bool = True) -> list[str]:
    names, own, marked = review.replay.names, review.of_seat(seat), review.marked(seat)
    lines = [outcome(review)]
    if not own:
        return [*lines, f"The record shows no choice that {names[seat]} had."]
    lines.append(f"{names[seat]}'s chance of winning, up to their last choice at move {own[-1].n}:")
    lines += _graph(own, marked) if with_graph else [chances_in_words(own)]
    lines += play_and_luck(review, seat)
    costliest = sorted(marked, key=lambda each: -each.loss)
    if review.bot:
        lines += ["", f"{review.bot} differs in {len(marked)} of {count(len(own), 'decision')}:"]
    else:
        most = ". The costliest:" if len(marked) > MOST_LISTED else ":" if marked else "."
        lines += [
            "",
            f"{count(len(marked), 'clear mistake')} in {count(len(own), 'decision')}{most}",
        ]
    for each in costliest if review.bot else costliest[:MOST_LISTED]:
        lines += comment_on(review, each)
    return lines


def _graph(own: list[Judged], marked: list[Judged]) -> list[str]:
    """Each row of characters has two steps."""
    last = own[-1].n
    width = min(_COLUMNS, last)
    heights = []
    for column in range(width):
        reached = [each for each in own if (each.n - 1) * width // last <= column] or own[:1]
        heights.append(round(reached[-1].win_chance * 2 * _ROWS))
    lines = []
    for row in reversed(range(_ROWS)):
        label = {_ROWS - 1: "100%", _ROWS // 2: "50%", 0: "0%"}.get(row, "")
        bars = "".join(" ▄█"[max(0, min(height - 2 * row, 2))] for height in heights)
        lines.append(f"{label:>4} │{bars}".rstrip())
    marks = {(each.n - 1) * width // last for each in marked}
    return [*lines, "     └" + "".join("^" if at in marks else "─" for at in range(width))]
