"""What a host can set at a table. Everyone signs it, as part of the terms.

A field of `TableSettings` is all that a setting needs: its flag, its typed word, its control on a
page, its place on the wire and the news of its change all come from that entry.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.protocol.wire.timing import DEFAULT_PACE, MAX_PACE
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS

_SWITCH = {"on": True, "off": False}


@dataclass(frozen=True)
class Setting:
    """How one setting is named, offered and read."""

    label: str
    about: str  # for `--help` and `help`
    choices: Mapping[str, Any]  # what a menu offers, by the word that is shown and typed
    seconds: tuple[float, float] | None = None  # the limits of a time, which may be typed too
    word: str = ""  # what is typed to change it, if not its name
    is_for_tournaments: bool = True

    @property
    def argument(self) -> str:
        """What is typed after its word or flag."""
        return "SECONDS" if self.seconds else "|".join(self.choices)

    def allows(self, value: Any) -> bool:
        is_within = self.seconds and self.seconds[0] <= value <= self.seconds[1]
        return bool(is_within) or value in self.choices.values()

    def read(self, text: str) -> Any:
        """The value that typed text means."""
        if (word := text.strip().lower()) in self.choices:
            return self.choices[word]
        with suppress(ValueError):
            if self.seconds:
                return self.checked(round(float(word.removesuffix("s").replace(",", ".")), 3))
        raise self._refusal()

    def checked(self, value: Any) -> Any:
        if not self.allows(value):
            raise self._refusal()
        return value

    def shown(self, value: Any) -> str:
        words = (word for word, each in self.choices.items() if each == value)
        return next(words, None) or f"{value:g} s"

    def _refusal(self) -> SpiteError:
        ways = [word for word in self.choices if not (self.seconds and word.endswith(" s"))]
        if self.seconds:
            ways.append("from {:g} to {:g} seconds".format(*self.seconds))
        return SpiteError(f"{self.label} can be {listed(ways, 'or')}.")


def _entry(default: Any, *described: Any, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*described, **more)})


def _times(*seconds: float) -> dict[str, float]:
    return {f"{each:g} s": float(each) for each in seconds}


@dataclass(frozen=True, kw_only=True)
class TableSettings:
    """A new one's default must play as tables did without it, since stored games take that."""

    pace: float = _entry(
        DEFAULT_PACE,
        "Pace",
        "the time between moves, in which a Spite can be played; 0 is for bots",
        _times(0.5, 1, 2, 3),
        (0, MAX_PACE),
    )
    patience: float = _entry(
        120.0,
        "Patience",
        "how long a lost player is waited for; in a tournament, also a move, for at least 75",
        _times(60, 120, 300),
        (0, 86_400),
    )
    hints: bool = _entry(True, "Hints", "let players ask for a hint", _SWITCH)
    clock: float = _entry(
        0.0,
        "Clock",
        "the time for each decision of a person, after which a safe move is made",
        {"off": 0.0} | _times(15, 30, 60),
        (0.1, 300),
    )
    watchers: bool = _entry(True, "Watchers", "let others watch", _SWITCH)
    lending: bool = _entry(True, "Lent seats", "let guests play in a browser", _SWITCH)
    seats: int | None = _entry(
        None,
        "Seats",
        "how many play, bots included; the first game is dealt when that many sit",
        {"any": None} | {str(seats): seats for seats in range(MIN_SEATS, MAX_SEATS + 1)},
        is_for_tournaments=False,
    )
    winner_stays: bool = _entry(
        False,
        "Winner",
        "when others wait, a loser gives up their seat",
        {"stays": True, "rotates": False},
        word="winner",
        is_for_tournaments=False,
    )

    open_chat: bool = _entry(
        True,
        "Chat for all",
        "let guests who wait or watch chat",
        _SWITCH,
        word="chat",
        is_for_tournaments=False,
    )

    @property
    def settings(self) -> dict[str, Any]:
        """Each value, by its name."""
        return {name: getattr(self, name) for name in SETTINGS}

    def in_words(self, name: str) -> str:
        return f"{SETTINGS[name].label}: {SETTINGS[name].shown(getattr(self, name))}."


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(TableSettings)}
USUAL = TableSettings()
