"""A replay or a review in a browser."""

from collections.abc import Iterator
from functools import partial

from p2pspite.present.comments import chances_in_words
from p2pspite.present.parts import Line
from p2pspite.present.review import Study, verdict
from p2pspite.review.game_review import GameReview
from p2pspite.session.table import SeatState
from p2pspite.web.forms import Block, Controls, Part, copyable
from p2pspite.web.table_data import every_pile, places_of, table_data


def study_page(study: Study, controls: Controls) -> Block:
    (*more, closing), put = study.more(), partial(partial, setattr, study)
    page: Block = {"title": study.title, "tools": [controls.control(closing)]}
    if (review := study.review) and study.is_at_overview:
        title = f"{study.replay.names[study.seat]}'s chance of winning"
        chances = controls.section(title, _chances(review, study.seat))
        steps = [each for each in (*study.bar(), *more) if each.word in ("next", "seat")]
        blocks = controls.blocks([chances, study.mistakes(review), *steps])
        return page | {"blocks": blocks, "narrow": True}
    if overview := study.offered("overview"):  # the browser's Back takes the last of the tools
        page["tools"], more = [controls.control(overview)], [*more, closing]
    page["tools"].insert(0, controls.button("menu", "Menu", put("shows_more", True)))
    lines, seats = study.remarks or study.story(study.at), [*map(SeatState, study.replay.names)]
    tone, view = "warning" if study.remarks else "", study.game.view(study.seat)
    page |= {
        "about": study.where,
        "status": {"text": " ".join(line.text for line in lines), "tone": tone},
        "table": table_data(view, study.players, seats, has_a_hand=True),
        "bar": controls.bar(study.bar()),
    }
    page["table"]["piles"] = controls.offer("piles", put("shows_piles", True))
    page["table"]["lit"] = places_of(study.better_move, view) if study.better_move else []
    if study.shows_piles:
        piles: list[Part] = [*every_pile(view, seats), *map(Line, study.face_down)]
        page["sheet"] = controls.sheet("Every pile", piles, put("shows_piles", False))
    elif study.position_text:
        text = copyable("As text", study.position_text)
        page["sheet"] = controls.sheet("The position", [text], put("position_text", ""))
    elif study.shows_more:
        page["sheet"] = controls.sheet("Menu", more, put("shows_more", False))
    return page


def _chances(review: GameReview, seat: int) -> Iterator[Part]:
    own, marked = review.of_seat(seat), review.marked(seat)
    yield from verdict(review, seat)
    if points := [(each.n, round(each.win_chance, 3), each in marked) for each in own]:
        yield {"kind": "graph", "label": chances_in_words(own), "points": points}
