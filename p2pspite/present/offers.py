"""What a person can do at a table: one function, from a state to its actions.

A new action is a line in `verbs.py`, and a line here that says when it is on offer. Both front ends
then have it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from p2pspite.common.levels import bot_for
from p2pspite.common.text import MAX_CHAT
from p2pspite.present import door, hosting
from p2pspite.present import table_commands as own
from p2pspite.present.assistant import chosen_in
from p2pspite.present.holdups import can_vote, vote_question
from p2pspite.present.parts import AS_A_PATH, Action, Form, Item, actions_in
from p2pspite.present.standings import tournament_forms
from p2pspite.present.status import can_queue, is_in_line, is_ready
from p2pspite.present.terms import house_rules, saving, setting_action
from p2pspite.present.verbs import act
from p2pspite.present.ways_out import can_be_resumed, leaving, only_looks_on, quit_question
from p2pspite.rules import Card, Move, View
from p2pspite.session import commands
from p2pspite.session.states import Covered, Ended, InGame, Lobby, Playing, State
from p2pspite.session.table import Setup


class Scene(NamedTuple):
    """A session's state, and the little that its presenter adds."""

    state: State
    view: View | None  # while the person plays the seat
    level: str
    bots: Sequence[str]  # that can be seated
    is_guest: bool
    hint: Move | None
    has_moves_ahead: bool
    armed: Collection[Card]
    may_invite: bool
    door: door.Door
    has_an_account: bool  # of the others' turns
    is_reading: bool  # a tip, or moves that are shown again
    keys: Mapping[str, int]  # a number for each player
    evening_out: Sequence[Action]
    last_game: State | None


class Offers(NamedTuple):
    """Every action that is on offer, by where it is found."""

    bar: list[Action]  # under the table
    notice: list[Action]  # beside what is being read
    spites: list[Action]  # with the card that each is about
    chat: list[Action]
    room: list[Form]  # in a lobby and at the standings; elsewhere, with the menu
    menu: list[Item]
    answers: list[Action]  # to a browser that asks for a seat

    def actions(self) -> Iterator[Action]:
        return actions_in(
            [
                *self.bar,
                *self.notice,
                *self.spites,
                *self.chat,
                *self.room,
                *self.menu,
                *self.answers,
            ]
        )


def offers(scene: Scene) -> Offers:
    state, bots = scene.state, list(scene.bots)
    chat = act("say", commands.SendChat, argument="TEXT", most=MAX_CHAT, confirm="Send")
    at_the_end, in_the_lobby = (scene.evening_out, ()) if state.ending else ((), scene.evening_out)
    terms = hosting.terms(state, scene.keys, in_the_lobby)
    return Offers(
        [*_in_play(scene), *_at_one_screen(state), *_votes(state), *_between_games(scene)],
        [act("ok", own.GoOn(), is_main=True)] if scene.is_reading else [*at_the_end],
        list(_arming(scene)),
        [chat] if state.may_chat else [],
        [hosting.players(state, bots, scene.level), terms, *tournament_forms(state)],
        list(_menu(scene, bots)),
        list(door.answers(scene.door)),
    )


def _in_play(scene: Scene) -> Iterator[Action]:
    state, view = scene.state, scene.view
    if isinstance(state, InGame) and state.own.autoplay:
        yield act("back", commands.Autoplay(None), is_main=True)
    elif chosen_in(state) or scene.has_moves_ahead:
        yield act("cancel", own.TakeBack())
    elif view and scene.hint:
        yield act("take", own.TakeHint(scene.hint), is_main=True)
    elif view and state.table.settings.hints and not state.lesson:
        yield act("hint", own.AskForHint())
    if not isinstance(state, Playing):
        return
    if state.can_undo:
        yield act("undo", commands.Undo())
    # On the LAN it stays between one window and the next, or nobody could hit it.
    has_window = state.table.rules.has_spites and (state.is_on_lan or state.window_left is not None)
    if view and view.active != view.seat and has_window and state.holds_left:
        yield act("hold", commands.Hold(), label=f"Hold ({state.holds_left})")
    if view and scene.has_an_account:
        yield act("again", own.ShowAgain())
    if state.can_skip:
        yield act("skip", commands.Skip())


def _at_one_screen(state: State) -> Iterator[Action]:
    if isinstance(state, Playing) and state.own.is_shared:
        yield act("cover", commands.Uncover(None), is_main=state.view.active != state.view.seat)
    if not isinstance(state, Covered):
        return
    if (seat := state.awaited) is None:
        yield act("skip", commands.Skip())
    else:
        label = f"I am {state.seats[seat].name}"
        yield act("reveal", commands.Uncover(seat), label=label, is_main=True)
    yield act("cut", own.CutIn())


def _arming(scene: Scene) -> Iterator[Action]:
    hand = scene.view.hand if scene.view and not scene.state.lesson else ()
    held = sorted({card for card in hand if card.is_spite})
    for word, is_armed in (("arm", True), ("disarm", False)):
        if cards := tuple(card for card in held if (card in scene.armed) != is_armed):
            yield act(word, own.Arm(cards, is_armed))
            yield from (act(f"{word} {each}", own.Arm((each,), is_armed)) for each in cards)


def _votes(state: State) -> Iterator[Action]:
    awaited = state.holdup.awaited
    if _has_a_vote(state) and can_vote(state):
        yield act("vote", commands.Vote(awaited), question=vote_question(state, awaited))
    if _has_a_vote(state) and any(state.seats[seat].you for seat, _ in state.holdup.votes):
        yield act("unvote", commands.Vote(()))


def _has_a_vote(state: State) -> bool:
    is_in = isinstance(state, InGame) and not state.is_onlooker
    return is_in and state.holdup.allows_votes and not (state.tournament or state.own.lender)


def _between_games(scene: Scene) -> Iterator[Action]:
    state, ending, cup = scene.state, scene.state.ending, scene.state.tournament
    if isinstance(state, Lobby) and state.is_host:
        yield act("deal", commands.Deal(), is_main=True)
        yield from hosting.room_for_six(state)
    elif cup and cup.is_organiser and not (cup.round or cup.is_over or cup.is_short_of_players):
        question = "Start now? Anyone who is late or away will miss a round."
        more: dict[str, Any] = {"label": "Start with these", "key": "1", "is_main": True}
        yield act("deal", commands.Deal(), question=question, **more)
    elif can_queue(state):
        yield act("wait", commands.Rematch())
    elif isinstance(state, Ended) and state.ending.allows_rematch and not (cup or is_ready(state)):
        label = (
            "Wait for a seat" if state.gives_way else "Play a bot" if state.lesson else "Rematch"
        )
        if not state.table.champion:
            yield act("rematch", commands.Rematch(), label=label, is_main=True)
        elif not state.own.lender:
            yield hosting.NEW_MATCH
    yield from _looking_back(state, scene.is_guest)
    if (ending and not cup) or only_looks_on(state):
        yield from leaving(state)


def _looking_back(game: State | None, is_guest: bool) -> Iterator[Action]:
    if game and game.ending and game.ending.record and not (is_guest and game.own_seat is None):
        yield act("review", own.LookBack(game.ending.record, game.own_seat, with_review=True))
        yield act("replay", own.LookBack(game.ending.record, game.own_seat, with_review=False))


def _can_hand_over(state: State) -> bool:
    """A guest's wish lasts for one game, so it cannot be made before the deal."""
    if isinstance(state, Covered):
        return False
    if state.tournament and state.tournament.is_entrant:
        return not state.tournament.is_over
    is_to_play = isinstance(state, Lobby) or is_in_line(state)
    return not state.lesson if isinstance(state, InGame) else is_to_play and not state.own.lender


def _handing_over(state: State) -> Iterator[Action]:
    ways = {
        f"{state.seats[seat].name} to {guest}": commands.HandOver(seat, guest)
        for seat, guest in (state.handovers if isinstance(state, Playing) else ())
    }
    if ways:
        yield act("hand", ways.__getitem__, argument="NAME to GUEST", options=list(ways))


def _menu(scene: Scene, bots: list[str]) -> Iterator[Item]:
    state = scene.state
    yield from _looking_back(scene.last_game, scene.is_guest)
    yield act("rules", own.Show(own.Sheet.RULES))
    if state.view:
        yield act("piles", own.Show(own.Sheet.PILES))
    yield act("who", own.Show(own.Sheet.COMPANY))
    if state.is_on_lan:
        yield act("fair", own.Show(own.Sheet.FAIRNESS))
    lasts = state.is_on_lan and (state.tournament or not state.own.lender)
    if state.own.autoplay and lasts and not isinstance(state, InGame):
        yield act("back", commands.Autoplay(None))
    if _can_hand_over(state):
        handing = partial(act, "autoplay")
        yield handing(commands.Autoplay(bot_for(scene.level)))
        if not scene.is_guest:  # it would think on the lender's machine
            named = {"label": "Or this bot", "argument": "BOT", "options": bots, **AS_A_PATH}
            yield handing(lambda bot: commands.Autoplay(bot_for(bot)), **named)
    if _has_a_vote(state) and state.holdup.awaited:
        seats = {state.seats[seat].name: (seat,) for seat in state.holdup.awaited}
        yield act(
            "vote",
            lambda name: commands.Vote(seats[name]),
            label="Go on without only",
            question=lambda name: vote_question(state, seats[name]),
            argument="PLAYER",
            options=list(seats),
        )
    if state.own.setup in (Setup.BOTS, Setup.PRACTICE):
        yield setting_action("pace", state.table.settings, commands.Configure)
        if state.ending and not state.table.champion:
            yield hosting.CLEAR_THE_SCORE
    if house_rules(state.table.rules) and not (scene.is_guest or state.is_host):
        yield saving(state.table.rules, None)
    yield Form("Your guests", list(hosting.guests(state, scene.may_invite, scene.door)))
    ways_out = [*_handing_over(state), *leaving(state)]
    if can_be_resumed(state) and not scene.is_guest:
        ways_out.append(act("quit", own.Quit(), question=quit_question(state)))
    yield Form("", ways_out)
