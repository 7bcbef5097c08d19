"""What is asked before a game against bots, a table or a tournament, and the person's settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import EASIEST, LEVEL_OF, bot_for, bot_label, by_strength
from p2pspite.common.text import MAX_NAME, MAX_TABLE_NAME, clean
from p2pspite.lan.connect import host_table
from p2pspite.lan.options import TableOptions
from p2pspite.present import terms
from p2pspite.present.lineup import lineup_form
from p2pspite.present.parts import Action, Form, Item, Line, button, calling, choice, field
from p2pspite.present.tips import pace_against_bots, usual_level
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.protocol.wire.table_settings import SETTINGS, TableSettings
from p2pspite.rules.describe import summary
from p2pspite.rules.house import with_room_for
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session.base import Session
from p2pspite.session.local import new_game, seat_names
from p2pspite.session.shared import session_for
from p2pspite.session.standings import MIN_ENTRANTS
from p2pspite.storage.home import StorageError
from p2pspite.storage.saved_game import SavedGame
from p2pspite.storage.settings import Settings, remember
from p2pspite.tournament.hosting import plan_for
from p2pspite.tournament.log.entries import MAX_ENTRANTS
from p2pspite.tournament.session import host_tournament

_MOST_ROUNDS = 9
_UNNAMED = "Player 2"
_CHOICES = {  # each with its key
    "opponents": ("o", "Opponents"),
    "bots": ("b", "Bots beside them"),
    "level": ("l", "Which bot"),
    "players": ("p", "Players in all"),
    "with_bots": ("b", "Of those, bots"),
    "plays": ("y", "You"),
    "rounds": ("o", "Rounds"),
    "plays_off": ("i", "A tie for first place"),
    "size": ("t", "At each table"),
}
_SWITCHES = {
    "auto_forced": "Forced moves play themselves",
    "bell": "The console's bell rings for your turn",
    "mouse": "Clicks move cards in the console",
    "ascii": "The console draws in ASCII",
    "plain": "The console plays line by line",
    "tips": "Tips in your first games",
}


class Setup:
    """What the person has picked so far, for something that they have yet to start."""

    def __init__(self, options: TableOptions, sit: Callable[[Session], None]) -> None:
        self.options, self._sit = options, sit

    def _set(self, option: str, value: Any) -> None:
        self.options = replace(self.options, **{option: value})

    def _choice(self, name: str, values: Iterable[Any], now: Any) -> Action:
        return choice(*_CHOICES[name], values, now, calling(setattr, self, name))

    def _rules(self) -> list[Item]:
        rules, use = self.options.rules, calling(self._set, "rules")
        about = Line(f"{rules.name}: {summary(rules)}.", "faint")
        return [terms.rules_action(rules, use, "r"), about, terms.house_rules_form(rules, use, "u")]

    def _naming(self, what: str) -> Iterator[Action]:
        options, name = self.options, calling(self._set, "table")
        about = f"What should others see? With no name, it is {options.nickname}'s {what}."
        yield field("n", "Name", name, about=about, value=options.table or "", most=MAX_TABLE_NAME)
        about = "Type a word that others must know to play or watch. With none, anyone can."
        code = calling(lambda text: self._set("code", text or None))
        yield field("c", "Code, to keep strangers out", code, about=about, value=options.code or "")


class _OnThisMachine(Setup):
    """Any rules will do for up to six, as they are widened to seat them."""

    def _terms(self, names: Sequence[str]) -> list[Item]:
        uses = calling(self._set, "rules"), calling(self._set, "lineup")
        keys = {name: number for number, name in enumerate(names[:MAX_SEATS], 1)}
        return [
            *self._rules(),
            lineup_form(self.options.rules, self.options.lineup, keys, uses, "t"),
        ]

    def _bot_counts(self, people: int) -> list[int]:
        rules = self.options.rules
        sizes = range(rules.fewest_seats, MAX_SEATS + 1, rules.table_sizes.step)
        return [seats - people for seats in sizes if seats >= people] or [0]

    def _start(self, others: Sequence[str], bots: Sequence[str]) -> None:
        self._sit(session_for(self._game(others, bots), self.options.registry, pace_against_bots()))

    def _game(self, others: Sequence[str], bots: Sequence[str]) -> SavedGame:
        options, (stacks, pairs) = self.options, self.options.lineup
        names = seat_names([options.nickname, *others], bots)
        lineup = Lineup.of(
            (s for s in stacks if s[0] in names), (p for p in pairs if {*p} <= {*names})
        )
        rules = with_room_for(options.rules, min(len(names), MAX_SEATS))
        return new_game(rules, options.nickname, bots, None, others, lineup)


class AgainstBots(_OnThisMachine):
    """A game for one person. Choosing the opponent starts it."""

    opponents = 1
    suggested: tuple[str, str] | None = None  # a level, and why

    def form(self, settings: Settings) -> Form:
        level, why = self.suggested or (usual_level(settings), "")
        bots: list[Item] = [
            button(str(number), bot_label(bot), self.start, bot, is_main=bot == bot_for(level))
            for number, bot in enumerate(by_strength(self.options.registry.entries), 1)
        ]
        bots.append(Line(why and f"Suggested: {bot_for(level)}, as {why}.", "faint"))
        counts = {str(n - self.options.rules.partners): n for n in self._bot_counts(1)}
        opponents = self._choice("opponents", counts, self._rivals)
        partner = "One more bot is your partner." * self.options.rules.partners
        table = Form("Or first change the rules", self._terms([self.options.nickname]))
        return Form(
            "Play against bots",
            [opponents, Line(partner, "faint"), Form("Choose one, to start", bots), table],
            "p",
        )

    def start(self, bot: str) -> None:
        if bot in LEVEL_OF:
            with suppress(StorageError):
                remember(level=LEVEL_OF[bot])
        self._start((), [bot] * self._rivals)

    @property
    def _rivals(self) -> int:
        return _nearest(self.opponents, self._bot_counts(1))


class OneScreen(_OnThisMachine):
    """A game for people who share this screen."""

    typed, bots, level = "", 0, EASIEST

    def form(self, settings: Settings) -> Form:
        others = [name for part in self.typed.split(",") if (name := clean(part, MAX_NAME))]
        counts = self._bot_counts(1 + max(1, len(others)))
        bots = [self.level] * _nearest(self.bots, counts)
        about = "Type their names, with commas between them."
        naming = calling(setattr, self, "typed")
        items: list[Item] = [
            field(
                "n",
                f"Who plays with {self.options.nickname}",
                naming,
                about=about,
                value=self.typed,
            ),
            self._choice("bots", counts, len(bots)),
            *([self._choice("level", LEVEL_OF, self.level)] if bots else []),
            self._about(others or [_UNNAMED], bots),
            button("g", "Start", self._start, others or [_UNNAMED], bots, is_main=True),
            *self._terms(seat_names([self.options.nickname, *others], bots)),
        ]
        return Form("Share this screen", items, "f", is_minor=True)

    def _about(self, others: Sequence[str], bots: Sequence[str]) -> Line:
        """Who would play, or why they cannot."""
        try:
            names = self._game(others, bots).record.names
        except SpiteError as error:
            return Line(str(error), "warning")
        if self.options.rules.partners:
            half = len(names) // 2
            names = [" with ".join(names[seat::half]) for seat in range(half)]
        return Line(f"{', '.join(names)}.", "faint")


def _nearest(wanted: int, counts: list[int]) -> int:
    return min(counts, key=lambda count: (abs(count - wanted), -count))


class ToHost(Setup):
    """A table. Its rules and settings can be changed while people arrive."""

    def form(self, settings: Settings) -> Form:
        go = button(
            "g", "Open the table", lambda: self._sit(host_table(self.options)), is_main=True
        )
        return Form("Host a table", [go, *self._naming("table")], "h")


class ToOrganise(Setup):
    """A tournament. Its rules and settings are fixed when it is opened."""

    players, with_bots, rounds, size = 6, 0, None, 2
    plays = plays_off = True

    def form(self, settings: Settings) -> Form:
        most_bots, sizes = self.players - self.plays, range(2, self.options.rules.most_seats + 1)
        options = replace(self.options, bots=[settings.level] * min(self.with_bots, most_bots))
        shape = self.players, self.rounds, min(self.size, sizes[-1])
        plan = plan_for(options, *shape, plays=self.plays, plays_off=self.plays_off)
        named = [name for name, setting in SETTINGS.items() if setting.is_for_tournaments]
        more = terms.setting_actions(named, options, calling(self._set))
        ties = {"is played off": True, "may be shared": False}
        items = [
            button("g", "Open it", lambda: self._sit(host_tournament(plan, options)), is_main=True),
            *self._naming("cup"),
            self._choice("players", range(MIN_ENTRANTS, MAX_ENTRANTS + 1), self.players),
            self._choice("with_bots", range(most_bots + 1), len(options.bots)),
            self._choice("plays", {"play too": True, "only organise": False}, self.plays),
            self._choice("rounds", range(1, _MOST_ROUNDS + 1), plan.rounds),
            self._choice("plays_off", ties, self.plays_off),
            self._choice("size", sizes, plan.table_size),
            *self._rules(),
            Form("Pace, clock and more", more, "s"),
        ]
        return Form("Organise a tournament", items, "o", is_minor=True)


def settings_form(settings: Settings, change: terms.Change) -> Form:
    """The person's own, which last."""
    level = choice("1", "Usual bot", LEVEL_OF, settings.level, partial(change, "level"))
    items = [level, terms.setting_action("pace", TableSettings(pace=settings.pace), change, "2")]
    for key, (name, label) in enumerate(_SWITCHES.items(), 3):
        values, now = {"yes": True, "no": False}, getattr(settings, name)
        items.append(choice(str(key), label, values, now, partial(change, name)))
    return Form("Settings", items, "e")
