"""A review in words and a graph, for the screen or a pipe."""

from p2pspite.common.text import count
from p2pspite.review.coach import Judged
from p2pspite.review.game_review import GameReview
from p2pspite.rules import Kind, Move, View
from p2pspite.session.words import Narrator

MOST_LISTED = 3

_ROWS, _COLUMNS = 5, 68


def overview(review: GameReview, seat: int, *, with_graph: bool = True) -> list[str]:
    names, own, marked = review.replay.names, review.of_seat(seat), review.marked(seat)
    ending = review.replay.ending
    lines = [Narrator(names, None).ending(ending) if ending else "The game is unfinished."]
    if not own:
        return [*lines, f"The record shows no choice that {names[seat]} had."]
    lines.append(f"{names[seat]}'s chance of winning, from move 1 to {own[-1].n}:")
    lines += _graph(own, marked) if with_graph else [_graph_in_words(own)]
    if not review.bot and (shares := review.play_and_luck(seat)):
        play, luck = (round(100 * share) for share in shares)
        even = 1 / len(names)
        lines.append(f"From an even {even:.0%}, play gave {play:+d} points and luck {luck:+d}.")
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
        lines += verdict(review, each)
    return lines


def verdict(review: GameReview, each: Judged) -> list[str]:
    narrator = Narrator(review.replay.names, None)
    made, best = (_in_words(narrator, each.view, move) for move in (each.move, each.best))
    where = f"{'Before move' if each.move.kind is Kind.PASS else 'Move'} {each.n}"
    cost = f", for {count(round(100 * each.loss), 'point')} less" if each.loss >= 0.005 else ""
    if review.bot:
        return [f"{where}: {made}{cost}. {review.bot}: {best}."]
    return [f"{where}: {made}{cost}.", f"  Better: {best}. {each.reason}"]


def _in_words(narrator: Narrator, view: View, move: Move) -> str:
    if move.kind is Kind.PASS:
        return "no Spite"
    return f"{'malice on ' * (move.kind is Kind.MALICE)}{narrator.option(view, move)}"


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


def _graph_in_words(own: list[Judged]) -> str:
    step = max(1, len(own) // 8)
    return ", ".join(f"{each.win_chance:.0%} at move {each.n}" for each in own[::step]) + "."
