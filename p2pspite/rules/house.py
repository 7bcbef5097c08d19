"""The house rules that a host can set without a file."""

from dataclasses import replace
from typing import NamedTuple

from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.schema import PRESETS, rules_from_dict


class HouseRule(NamedTuple):
    """A rule that a host can set by choosing one of a few values."""

    key: str
    label: str
    choices: dict[str, object]  # by label

    def matters_in(self, rules: Rules) -> bool:
        is_moot = {
            "malice_on_self": not rules.malice,
            "exhausted_winner": rules.empty_draw != "end",
        }
        return not is_moot.get(self.key)

    def chosen_in(self, rules: Rules) -> str:
        """The label of the value that those rules have."""
        value = rules.to_dict()[self.key]
        if isinstance(value, dict):
            sizes = set(value.values())
            value = sizes.pop() if len(sizes) == 1 else "by table size"
        return next((label for label, each in self.choices.items() if each == value), str(value))

    def set_in(self, rules: Rules, label: str) -> Rules:
        value = self.choices[label]
        if self.key == "partners" and value:
            rules = with_room_for(rules, 4)
        return _changed(rules, {self.key: value})


def with_room_for(rules: Rules, seats: int) -> Rules:
    """The nearest rules that seat so many. Stacks get shorter only if the cards run short."""
    if (seats := seats + seats % 2 * rules.partners) <= rules.most_seats:
        return rules
    rules = _changed(rules, {"max_players": max(seats, rules.max_players)})
    while rules.shortage(seats) and (size := rules.stack_for(seats)) > 1:
        sizes = rules.to_dict()["stack_size"]
        shorter = {n: min(each, size - 1) for n, each in sizes.items() if int(n) >= seats}
        rules = _changed(rules, {"stack_size": sizes | shorter})
    rules.check_seats(seats)
    return rules


def _changed(rules: Rules, changes: dict[str, object]) -> Rules:
    """They are called `house` from then on, unless they are a preset's again."""
    changed = rules_from_dict(rules.to_dict() | changes | {"name": "house"})
    presets = map(load_rules, PRESETS)
    return next((each for each in presets if replace(each, name="house") == changed), changed)


def _numbers(*values: int) -> dict[str, object]:
    return {str(value): value for value in values}


_SWITCH: dict[str, object] = {"yes": True, "no": False}
PARTNERS = HouseRule("partners", "Partners", _SWITCH)  # for a table, and not a tournament
HOUSE_RULES = (
    HouseRule("stack_size", "Stack", _numbers(3, 5, 8, 10, 13, 15, 20, 30)),
    HouseRule("hand_size", "Hand", _numbers(4, 5, 6, 7)),
    HouseRule("build_piles", "Build piles", _numbers(2, 3, 4, 6, 8)),
    HouseRule("forced", "Forced cards", {"1 and 2": [1, 2], "only 1": [1], "none": []}),
    HouseRule("refill", "Draw", {"as a turn starts": "start", "as a turn ends": "end"}),
    HouseRule(
        "store_order", "Store", {"on any card": "any", "same or one lower": "same-or-one-lower"}
    ),
    HouseRule("malice", "Malice", _SWITCH),
    HouseRule("malice_on_self", "Malice on yourself", _SWITCH),
    HouseRule(
        "exhausted_winner", "With no cards left", {"a draw": "nobody", "smallest stack": "fewest"}
    ),
    HouseRule("match_to", "Match to", {"no end": 0} | _numbers(2, 3, 5, 10)),
)
