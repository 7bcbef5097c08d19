"""What can be done about who plays and how: a host's changes, and a lender's invitations."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from p2pspite.common.levels import bot_for, bot_label
from p2pspite.common.text import MAX_NAME
from p2pspite.present import door, lineup
from p2pspite.present import terms as controls
from p2pspite.present.parts import AS_A_PATH, Action, Form, Item
from p2pspite.present.verbs import act
from p2pspite.protocol.wire.table_settings import SETTINGS
from p2pspite.rules import BadRules
from p2pspite.rules.describe import differences
from p2pspite.rules.house import with_room_for
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session import commands
from p2pspite.session.commands import (
    AddBot,
    Command,
    Configure,
    Dismiss,
    NewMatch,
    UseLineup,
    UseRules,
)
from p2pspite.session.states import Lobby, State

NEW_MATCH = act("new match", NewMatch(), label="New match", is_main=True)
CLEAR_THE_SCORE = act(
    "new match", NewMatch(), label="New match", question="Clear the score?", key="0"
)
_RENAME = act("name", commands.Rename, argument="NAME", most=MAX_NAME, confirm="Change")
_KEYS = {"pace": "5", "hints": "6"}  # the other settings are one step further
_QUICK_BOTS = [
    act(f"add {bot}", AddBot(bot), label=f"Add {bot_label(bot)}", about="", key=str(key))
    for key, bot in enumerate(map(bot_for, ("easy", "normal", "hard")), 1)
]


def players(state: State, bots: list[str], level: str) -> Form:
    def add(spec: str) -> Command:
        return AddBot(bot_for(spec or level))

    items: list[Item] = [*lineup.picking(state)]
    if state.is_host:
        items += [] if isinstance(state, Lobby) else [act("deal", commands.Deal())]
        items += [*_QUICK_BOTS, act("add", add, argument="BOT", options=bots, **AS_A_PATH)]
    if isinstance(state, Lobby) and not state.own.lender:
        items += _removing(state)
        items.append(_RENAME)
    return Form("Players", items)


def terms(state: State, keys: Mapping[str, int], evening_out: Sequence[Action]) -> Form:
    """`keys` has a number for each player."""
    if not state.is_host:
        return Form("The table", [])
    rules, settings = state.table.rules, state.table.settings
    first = [controls.setting_action(name, settings, Configure, key) for name, key in _KEYS.items()]
    more = controls.setting_actions([n for n in SETTINGS if n not in _KEYS], settings, Configure)
    more = [_asking(each, state) if each.word == "seats" else each for each in more]
    more += [CLEAR_THE_SCORE] if state.table.score and not state.table.champion else []
    forms = Form("More settings", more, "8"), controls.house_rules_form(rules, UseRules, "9")
    teams = lineup.lineup_form(rules, state.table.lineup, keys, (UseRules, UseLineup), "0")
    teams = teams._replace(
        items=[*teams.items, *(structs.replace(a, key="9") for a in evening_out)]
    )
    return Form("The table", [controls.rules_action(rules, UseRules, "4"), *first, *forms, teams])


def room_for_six(state: State) -> Iterator[Action]:
    """Once the table has as many as its rules seat."""
    rules = state.table.rules
    if state.is_host and rules.most_seats <= len(state.seats) and rules.most_seats < MAX_SEATS:
        with suppress(BadRules):
            yield act("six", UseRules(with_room_for(rules, MAX_SEATS)))


def _asking(seats: Action, state: State) -> Action:
    """More seats than the rules have come with the rules that have them."""
    rules, names = state.table.rules, [seated.name for seated in state.seats]

    def question(text: str) -> str:
        if not text.isdecimal() or (wider := with_room_for(rules, int(text))) == rules:
            return ""
        state.table.lineup.check(wider, names, int(text))
        changes = "; ".join(each for each in differences(wider) if each not in differences(rules))
        return f"These rules seat {rules.most_seats}. Change them to seat {text}? {changes}"

    return structs.replace(seats, question=question)


def guests(state: State, may_invite: bool, way_in: door.Door) -> Iterator[Action]:
    if may_invite:
        yield act("invite", door.Invite())
        yield from door.controls(way_in)
    if not isinstance(state, Lobby):
        yield from _removing(state)


def _removing(state: State) -> Iterator[Action]:
    """A lender can send its own guests away at any time, and a host anyone before the deal."""
    ways: dict[str, Command] = {name: Dismiss(name) for name in state.own.guests}
    questions, is_hosting = {}, state.is_host and isinstance(state, Lobby)
    for seated in state.seats:
        if seated.guest:
            ways[seated.name] = Dismiss(seated.guest)
        elif is_hosting and not seated.you:
            ways[seated.name] = commands.Remove(seated.name, seated.fingerprint)
            questions[seated.name] = (
                "" if seated.bot else f"Remove {seated.name}? They cannot join again."
            )

    def question(name: str) -> str:
        then = "They lose any game that they are in" if state.tournament else "The table plays on"
        return questions.get(name, f"Take back {name}'s seat? {then}. You can let them back in.")

    if ways and not state.own.lender:
        named = {"argument": "PLAYER", "options": list(ways), "key": "7" if is_hosting else ""}
        yield act("remove", ways.__getitem__, question=question, **named)
