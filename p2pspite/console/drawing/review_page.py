"""A review in words and a graph, for the screen or a pipe."""

from p2pspite.present.comments import chances_in_words
from p2pspite.present.review import findings, verdict
from p2pspite.review.coach import Judged
from p2pspite.review.game_review import GameReview

_ROWS, _COLUMNS = 5, 68


def overview(review: GameReview, seat: int, *, with_graph: bool = True) -> list[str]:
    (first, *rest), name = (line.text for line in verdict(review, seat)), review.replay.names[seat]
    if not (own := review.of_seat(seat)):
        return [first, *rest]
    chances = _graph(own, review.marked(seat)) if with_graph else [chances_in_words(own)]
    title, costliest = findings(review, seat)
    return [
        first,
        f"{name}'s chance of winning, up to their last choice at move {own[-1].n}:",
        *chances,
        *rest,
        "",
        f"{title}{':' if costliest else '.'}",
        *costliest.values(),
    ]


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
    axis = "".join("^" if at in marks else "─" for at in range(width))
    return [*lines, f"     └{axis}{' ^ a mistake' if marks and width < _COLUMNS - 6 else ''}"]
