"""A table's presenter as a page: its cards or its room, its bar, its log, and any sheet."""

from collections.abc import Iterable, Sequence
from functools import partial

from p2pspite.common.errors import SpiteError
from p2pspite.present import door, lobby, status
from p2pspite.present.fairness import fairness
from p2pspite.present.game_log import last
from p2pspite.present.how_to_play import how_to_play
from p2pspite.present.offers import Offers
from p2pspite.present.parts import Action, Form, Line, Prompt
from p2pspite.present.table import TablePresenter
from p2pspite.present.table_commands import Sheet, Show
from p2pspite.present.terms import rules_explained
from p2pspite.rules import Kind, Move, Place, View, Zone, moves
from p2pspite.session.decisions import cards_in_reach, harm_of_malice, why_not
from p2pspite.session.states import Lobby, Standings
from p2pspite.session.tutorial import NOT_THE_LESSON
from p2pspite.session.words import WORD_SECONDS
from p2pspite.web import table_data as data
from p2pspite.web.forms import Block, Controls, Part
from p2pspite.web.room_page import invitation, room

_LINES_SENT = 40
_HOW_TO_MOVE = (
    "Tap a card and then a lit pile, or drag it there. Tap another player to see every pile. With "
    "a keyboard, Tab goes to a card, Enter picks it up, and Esc puts it back."
)


def table_page(table: TablePresenter, controls: Controls) -> Block:
    state, offers, line, lesson = table.state, table.offers(), table.status, table.state.lesson
    bar, show = controls.bar(offers.bar), partial(partial, table.do)
    words = line.worded("Press", partial(_button_for, offers, controls, bar))
    if cheer := status.cheer(state):  # that headline says who won
        words = words.replace(f"{cheer.rstrip('!')}: the ", "The ", 1)
    page: Block = {
        "title": status.title(state),
        "about": status.about(state),
        "status": {"text": table.front.fit_to_show(words), "tone": line.style},
        "coach": f"{lesson.text}{' Tap what is lit.' if lesson.move else ''}" if lesson else "",
        "bar": bar,
        "tools": [controls.button("menu", "Menu", show(Show(Sheet.MENU)))],
        "side": _side(table, offers, controls),
    }
    if asked := door.request(table.at_the_door):
        page["request"] = {"text": asked.text, "answers": [*map(controls.control, offers.answers)]}
    if view := table.view:
        page["table"] = _cards(table, view, offers, controls)
    else:
        page["blocks"] = controls.blocks(room(table, offers, controls))
    if table.sheet is Sheet.INVITATION and isinstance(state, Lobby | Standings):
        table.sheet = None  # it is on the page itself
    if table.sheet:
        page["sheet"] = controls.sheet(*_sheet(table, offers, controls), show(Show(None)))
    return page


def _button_for(offers: Offers, controls: Controls, bar: list[Block], prompt: Prompt) -> str:
    """Gives its label, if it is on offer. One that is not on the bar by itself is put there."""
    for action in offers.actions():
        if action.word == prompt.word and bool(action.argument) == bool(prompt.value):
            block = (
                controls.preset(action, prompt.value) if prompt.value else controls.control(action)
            )
            is_shown = action in offers.notice or any(each["id"] == block["id"] for each in bar)
            bar.extend([] if is_shown else [block])
            return str(block["label"])
    return ""


def _side(table: TablePresenter, offers: Offers, controls: Controls) -> Block:
    log, fit = table.log, table.front.fit_to_show
    lines = [
        {"n": n, "text": fit(line.worded("Press", lambda p: p.word.title())), "tone": line.style}
        for n, line in last(log.lines, log.added, _LINES_SENT)
    ]
    chat = [{"n": n, **vars(said)} for n, said in last(log.chat, log.said, _LINES_SENT)]
    state, say = table.state, next(map(controls.control, offers.chat), None)
    is_scored = state.view and (state.tournament or any(row.points for row in state.table.score))
    score = controls.blocks(lobby.who_is_here(state)[:1]) if is_scored else []
    return {"log": lines, "chat": chat, "say": say, "score": score}


def _cards(table: TablePresenter, view: View, offers: Offers, controls: Controls) -> Block:
    state = table.state
    cards = data.table_data(view, view.players, state.seats, has_a_hand=not state.is_onlooker)
    cards["flights"] = list(data.flights_of(table.recap.events, view.rules))
    cards["changed"] = [data.place_name(place, view.seat) for place in table.recap.changed]
    cards["said"] = {"text": table.recap.words.text, "tone": table.recap.words.style}
    armed = (Place(Zone.HAND, card) for card in table.assistant.armed)
    cards["armed"] = [data.place_name(place, view.seat) for place in armed]
    cards["wordSeconds"] = WORD_SECONDS if state.waits_for_reading else 0
    cards["ok"] = next(map(controls.control, offers.notice), None)
    if tip := table.tip:
        cards["tip"] = {"text": tip.text, "at": tip.about and data.place_name(tip.about, view.seat)}
    cards["piles"] = controls.offer("piles", partial(table.do, Show(Sheet.PILES)))
    if table.assistant.view and not table.recap.past:
        cards |= _moves(table, view, controls) | {"extras": _arming(offers.spites, view, controls)}
    if left := table.window_left:
        cards["timer"] = {"label": "Spite window", "left": left, "share": 1}
    elif (clock := table.clock_left) is not None:
        share = clock / state.table.settings.clock
        cards["timer"] = {"label": "Time for this move", "left": clock, "share": share}
        cards["timer"]["isCounted"] = True
    if cheer := status.cheer(state):
        summary = status.game_summary(state)
        cards["result"] = {"cheer": cheer, "summary": summary, "won": status.has_won(state)}
    return cards


def _moves(table: TablePresenter, view: View, controls: Controls) -> Block:
    """In the tutorial, only the lesson's move is lit."""
    lesson, narrator = table.state.lesson, table.narrator
    possible = [
        m for m in table.moves if m.kind is not Kind.PASS and (not lesson or lesson.asks_for(m))
    ]
    labels = {
        move: narrator.option(view, move, is_held=not _is_partners(move)) for move in possible
    }
    # Of those that are worded alike, such as storing on any empty pile, the first stands for all.
    listed = {(m.source, labels[m]): m for m in reversed(possible)}.values()
    hinted = table.hint[0] if table.hint else None
    controls.acts["drop"] = partial(_explain, view, lesson is not None)
    offered = [
        {
            "id": controls.offer(f"move {move}", partial(table.make, move)),
            "label": labels[move],
            "from": data.sources_of(move, view.seat),
            "to": data.target_of(move, view.seat, view.active),
            "listed": move in listed,
            "asksFirst": _could_be_a_slip(view, move),
            "notable": move.kind is not Kind.STORE or lesson is not None,
        }
        for move in possible
    ]
    return {"moves": offered, "lit": data.places_of(hinted, view) if hinted else []}


def _is_partners(move: Move) -> bool:
    """Those piles are small, so their moves are listed together, each naming its card."""
    return move.origin >= moves.FROM_PARTNER


def _could_be_a_slip(view: View, move: Move) -> bool:
    """The tap may be meant to play a number with no Wild, or to pick up the card under it."""
    if move.kind is Kind.STORE:
        plays = (each for each in view.legal if each.kind is not Kind.STORE)
        return any(move.target in (each.source, each.cover) for each in plays)
    return move.kind is Kind.WILD or (move.kind is Kind.MALICE and harm_of_malice(view, move)[0])


def _arming(actions: Sequence[Action], view: View, controls: Controls) -> Block:
    """By the place of the Spite that each is about."""
    spites = {str(card): data.place_name(Place(Zone.HAND, card), view.seat) for card in view.hand}
    named = ((each.word.partition(" ")[2], each) for each in actions)
    return {spites[card]: [controls.control(action)] for card, action in named if card}


def _explain(view: View, is_lesson: bool, drop: str) -> None:
    """`drop` is two places that no offered move joins."""
    if is_lesson:
        raise SpiteError(NOT_THE_LESSON)
    if view.active != view.seat or not view.legal:
        raise SpiteError("It is not your move.")
    for origin in cards_in_reach(view):
        tries = [moves.play(origin, pile) for pile in range(len(view.builds))]
        tries += [moves.store(origin, p) for p in range(len(view.stores)) if origin < moves.FROM_UP]
        for move in tries:
            if " ".join(data.places_of(move, view)) == drop and move not in view.legal:
                raise SpiteError(why_not(view, move))
    raise SpiteError("That card cannot go there.")


def _sheet(table: TablePresenter, offers: Offers, controls: Controls) -> tuple[str, Iterable[Part]]:
    state = table.state
    match table.sheet:
        case Sheet.RULES:
            rules = state.table.rules
            steps = [
                {"kind": "step", "title": title, "text": text}
                | {"cards": [data.card_data(card, rules) for card in cards]}
                for title, text, cards in how_to_play(rules)
            ]
            in_full = Form("Every rule", rules_explained(rules), is_minor=True)
            return "How to play", [*steps, Line(_HOW_TO_MOVE), in_full]
        case Sheet.PILES:
            return "Every pile", data.every_pile(state.view, state.seats) if state.view else []
        case Sheet.COMPANY:
            return "Who is here", lobby.who_is_here(state)
        case Sheet.FAIRNESS:
            return "Is it fair?", fairness(state)
        case Sheet.INVITATION:
            return "Invite a guest", invitation(table)
    *menu, ways_out = offers.menu
    folded = [form._replace(key="-") for form in offers.room] if state.view else []
    return "Menu", [*menu, *folded, ways_out]
