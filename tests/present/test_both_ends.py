"""Whatever can be done in the console can be done on the page, all through seeded evenings."""

import asyncio
import random
from collections import Counter

import pytest

from harness.both_ends import BothEnds, Tapper, noting
from harness.console.staged import staged
from harness.lan.room import playing
from harness.tournament.club import organise
from p2pspite.bots.registry import builtin_bots
from p2pspite.console.front import FullScreen
from p2pspite.lan.options import TableOptions
from p2pspite.present.home import Home
from p2pspite.present.parts import Action, Form, Row
from p2pspite.present.verbs import VERBS
from p2pspite.protocol.wire.table_settings import SETTINGS
from p2pspite.session import commands
from p2pspite.session.states import InGame, Lobby, Stage
from p2pspite.storage.named_rules import find_rules
from p2pspite.storage.settings import Settings
from p2pspite.tournament.session import join_tournament
from p2pspite.web.visitor import Visitor

FINAL = commands.Drop, commands.Finish, commands.RuleOn, commands.Dismiss
TEXTS = {"load": "twelves"}  # any other text can be anything
ONLY_ON_A_PAGE = {"menu", "close"}  # the console has keys for those
ONLY_TYPED = {"arm", "disarm"}  # every Spite at once; the page has each on its card


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path / "home"))


class Walk:
    """Holds the two front ends against each other, whenever something new is on offer."""

    def __init__(self, seed):
        self.rng, self.people, self.words = random.Random(seed), {}, set()
        self._places, self._checked = {}, set()

    def add(self, name, session, **how):
        self.people[name] = BothEnds(session, **how)

    async def go_on(self, until, *, moves=True):
        """Everyone plays, each move by a tap or a typed line."""
        while self.look() or not until():
            for person in self.people.values() if moves else ():
                view = person.table.assistant.view
                if view and view.legal and view.active == view.seat:
                    self._move(person, self.rng.choice(view.legal))
            await asyncio.sleep(0.3 if moves else 2)

    def take(self, name, id_, value=""):
        """By either front end, and with a yes to any question."""
        self.look()
        person = self.people[name]
        action = person.table.offered(id_)
        assert action, [a.id for a in person.table.actions()]
        if self.rng.random() < 0.5:
            person.type(action, value)
            if person.console.table.question:
                person.console.press("y")
        else:
            person.tap(action, value)
            person.page.tap("yes")

    def look(self):
        for name, person in self.people.items():
            actions = list(person.table.actions())
            offered = person.table.state.stage, *((a.id, *a.options) for a in actions)
            if offered not in self._checked:
                self._checked.add(offered)
                self._compare(person, actions)
                self._check_places(name, person)

    def _move(self, person, move):
        if self.rng.random() < 0.5:
            person.console.screen.enter(str(move))
            person.console.table.answer(True)
        else:
            person.page.tap(f"move {move}")
            person.page.tap("yes")

    def _compare(self, person, actions):
        self.words |= {action.word.split()[0] for action in actions}
        ids = {action.id for action in actions}
        for action in actions:
            if action.id in {"quit", *ONLY_TYPED}:  # `quit` is typed at any time, as is Ctrl-C
                continue
            text = TEXTS.get(action.word, "Sunday") if action.most else ""
            value = self.rng.choice(action.options) if action.options else text
            if person.console.table.offered(action.id):  # a hint is one front end's own
                with noting(person.console.table) as typed, noting(person.table) as tapped:
                    person.type(action, value)
                    person.tap(action, value)
                assert typed == tapped and len(typed) == 1, (action.id, value)
                self._check_question(person.table.state, *typed[0][1:])
        person.page.tap("menu")
        presets = {f"{a.word} {option}" for a in actions for option in a.options}
        assert set(person.page.controls()) <= ids | presets | ONLY_ON_A_PAGE
        assert ("quit" in person.page.controls()) == ("quit" in ids)
        person.page.tap("close")

    def _check_question(self, state, command, question):
        match command:
            case commands.Remove(name):
                is_final = not next(each.bot for each in state.seats if each.name == name)
            case commands.Leave():
                is_final = isinstance(state, InGame) or bool(
                    state.own.guests and not state.own.lender
                )
            case commands.Vote(seats):
                is_final = bool(seats)
            case _:
                is_final = isinstance(command, FINAL)
        assert question or not is_final, command

    def _check_places(self, name, person):
        offers, standing = person.table.offers(), person.console.controller.standing_offer()
        keys = [choice.key for choice in standing.choices if choice.key] if standing else []
        assert max(Counter(each.slot for each in offers.bar).values(), default=0) <= 1
        assert len(set(keys)) == len(keys) or not isinstance(person.table.state, Lobby)
        for action in offers.actions():
            place = action.slot, action.key
            if isinstance(person.table.state, Lobby) or not action.key:
                kept = self._places.setdefault((name, action.id, bool(action.key)), place)
                assert kept == place, action.id


@playing
async def test_the_last_game_can_be_reviewed_until_the_next_deal(hall):
    walk, ann = Walk(0), hall.host("ann", rules=hall.rules_with(turn_limit=2))
    walk.add("ann", ann.session)
    await ann.reach(Stage.LOBBY)
    walk.take("ann", "invite")
    walk.add("gil", hall.sit(ann.session.lend("gil")).session, is_guest=True)
    host, gil = walk.people.values()
    await walk.go_on(lambda: "gil" in ann.names)
    walk.take("ann", "deal")
    await walk.go_on(lambda: gil.table.offered("review"))
    at_the_result = gil.table.offered("review").command
    walk.take("ann", "rematch")
    await walk.go_on(lambda: isinstance(gil.table.state, Lobby))
    assert gil.table.offered("review").command == at_the_result
    assert "review" in gil.page.controls() and host.console.screen.keys().count("! review")
    walk.take("ann", "deal")
    await walk.go_on(lambda: isinstance(gil.table.state, InGame), moves=False)
    assert not gil.table.offered("review")


@pytest.mark.parametrize("seed", range(2))
@playing
async def test_an_evening_at_one_table(hall, seed):
    walk, rules = Walk(seed), hall.rules_with(turn_limit=4, match_to=1 + seed)
    with hall.on("ann"):
        seats = {"ann": (ann := hall.host("ann", rules=rules))}
    walk.add("ann", ann.session)
    for name in ("bob", "cy"):
        with hall.on(name):
            seats[name] = await hall.join(ann, name)
        walk.add(name, seats[name].session)
        await walk.go_on(lambda name=name: name in ann.names)
    walk.take("ann", "invite")
    with hall.on("ann"):
        walk.add("gil", hall.sit(ann.session.lend("gil")).session, is_guest=True)
    walk.take("ann", "add greedy")
    await walk.go_on(lambda: "greedy" in ann.names)
    walk.take("ann", "remove PLAYER", "greedy")
    walk.take("ann", "deal")
    await walk.go_on(lambda: all(seat.state.view for seat in seats.values()), moves=False)
    with hall.on("wes"):
        walk.add("wes", (wes := hall.watch("wes")).session)
    walk.take("bob", "autoplay")
    await hall.crash("cy", seats.pop("cy"))
    del walk.people["cy"]
    for name, seat in seats.items():
        if name == "ann":
            await walk.go_on(lambda: walk.people["ann"].table.offered("vote"))
            walk.take("ann", "vote")
            await walk.go_on(lambda seat=seat: seat.state.holdup.votes)
        else:
            walk.take(name, "back")
            walk.take(name, "vote")
    await walk.go_on(lambda: ann.state.ending and wes.state.ending)
    walk.take("wes", "wait")
    for name in seats:
        walk.take(name, "new match" if ann.state.table.champion else "rematch")
    await walk.go_on(lambda: "wes" in ann.names and isinstance(ann.state, Lobby), moves=False)
    assert walk.words >= {"invite", "uninvite", "vote", "unvote", "review", "name", "say", "hold"}
    assert walk.words >= {setting.word or name for name, setting in SETTINGS.items()}


@playing
async def test_a_tournament(hall):
    walk, organiser = Walk(0), organise(hall, 5, bots=["greedy"], pace=0.2)
    walk.add("org", organiser.session)
    for name in ("ann", "bob"):
        with hall.on(name):
            seat = hall.sit(join_tournament(await organiser.address(), hall.options(name)))
        walk.add(name, seat.session)
    await walk.go_on(lambda: (cup := organiser.state.tournament) and len(cup.standings) == 4)
    walk.take("org", "deal")
    await walk.go_on(lambda: "watch" in walk.words or organiser.state.tournament.is_over)
    assert walk.words >= {"watch", "rule", "drop", "finish"}
    walk.take("org", "finish")
    await walk.go_on(lambda: organiser.state.tournament.is_over)


@playing
async def test_a_game_against_bots(room):
    table = "p1 hand: 5 9 stop; p1 stack: 13 13; p2 up: 13; p2 hand: 12 12; b1: 4"
    async with staged(table, auto_forced=False, tips=False) as stage:
        walk = Walk(0)
        walk.add("ann", stage.session, tips=False)
        for line in ("play 5 b1", "store 9 s1"):
            walk.people["ann"].page.tap(f"move {line}")
            walk.look()
            await asyncio.sleep(0)
        walk.take("ann", "arm stop")
        walk.take("ann", "skip")
        walk.look()
        assert walk.words >= {"hint", "undo", "skip", "hold", "arm", "pace", "piles", "rules"}
        assert walk.words <= {*VERBS, "pace"}


def paths_in(form, keys=(), within=""):
    """Each action, with the keys that lead to it in the console and its id on the page."""
    for item in form.items:
        if isinstance(item, Action):
            yield item, (*keys, item.key), within + item.id
        elif isinstance(item, Form):
            is_top = item.key and not (keys or within) and item.title != "Settings"
            path = f"{item.title}/" if is_top else within
            yield from paths_in(item, (*keys, item.key) if item.key else keys, path)
        else:
            assert not isinstance(item, Row)


@playing
async def test_home_has_the_same_in_both(room):
    options = TableOptions("Ann", builtin_bots(), announce=False)
    console, visitor = (
        FullScreen(Settings(), options.registry),
        Visitor(Settings(), options.registry, print),
    )
    for front in (console, visitor):
        front.open(Home(front, options))
    page, found = Tapper(visitor), list(paths_in(console.stack[0].form()))
    assert len(found) > 50 and {name for *_, name in found} == set(page.controls())
    for action, keys, name in found:
        value = TEXTS.get(action.word, action.options[0] if action.options else "x")
        with noting(console.stack[0]) as typed, noting(visitor.stack[0]) as tapped:
            page.tap(name, value)
            for key in keys:
                console.press(key)
            if not typed:
                console.enter(value)
        assert (
            [each[0] for each in typed] == [each[0] for each in tapped] == [action.word.split()[0]]
        )
        for _ in keys[1:]:
            console.press("escape")


@playing
async def test_a_choice_that_is_refused_is_no_dead_end_in_the_console(room):
    options = TableOptions("Ann", builtin_bots(), announce=False)
    console = FullScreen(Settings(), options.registry)
    console.open(home := Home(console, options))
    for key in "pu11111":
        console.press(key)
        if console.reply:
            break
    assert "stacks need" in console.reply.text
    console.enter("5")
    assert home._bots.options.rules.stack_for(2) == 5


@playing
async def test_a_form_in_the_console_asks_before_it_replaces_saved_rules(room):
    options = TableOptions("Ann", builtin_bots(), announce=False)
    console = FullScreen(Settings(), options.registry)
    console.open(Home(console, options))
    for keys in ("pus", "1s"):
        for key in keys:
            console.press(key)
        console.enter("Sunday")
    assert find_rules("sunday").stack_for(2) == 8
    console.press("y")
    assert find_rules("sunday").stack_for(2) == 10
