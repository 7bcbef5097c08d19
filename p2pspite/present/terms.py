"""The controls for a table's rules and settings, wherever they are chosen, and their words."""

from collections.abc import Callable
from functools import partial
from itertools import chain, repeat
from typing import Any

from p2pspite.common.text import MAX_NAME
from p2pspite.present.parts import AS_A_PATH, Action, Form, Line, SaveRules, Use, choice, field
from p2pspite.protocol.wire.table_settings import SETTINGS, USUAL, TableSettings
from p2pspite.rules import Rules
from p2pspite.rules.describe import describe, differences
from p2pspite.rules.house import HOUSE_RULES, HouseRule
from p2pspite.session.commands import Command
from p2pspite.session.table import Table
from p2pspite.storage.named_rules import find_rules, is_saved, rule_names

DIGITS = "1234567890"
Change = Callable[[str, Any], Command]  # given a setting's name and its new value


def setting_action(name: str, settings: TableSettings, change: Change, key: str = "") -> Action:
    setting = SETTINGS[name]
    return Action(
        setting.word or name,
        setting.label,
        lambda text: change(name, setting.read(text)),
        setting.about,
        argument=setting.argument,
        options=list(setting.choices),
        most=MAX_NAME,
        value=setting.shown(settings.settings[name]),
        key=key,
    )


def setting_actions(names: list[str], settings: TableSettings, change: Change) -> list[Action]:
    """Numbered in the order of the table of settings."""
    keys = chain(DIGITS[:-1], repeat(""))
    return [setting_action(name, settings, change, next(keys)) for name in names]


def rules_action(rules: Rules, use: Use, key: str) -> Action:
    return Action(
        "rules",
        "Rules",
        partial(_named, use),
        "play by a preset, a saved set or a file",
        argument="NAME",
        options=rule_names(),
        value=rules.name.casefold(),
        key=key,
        **AS_A_PATH,
    )


def house_rules_form(rules: Rules, use: Use, key: str) -> Form:
    """The changes that a family may make with no file."""

    def changing(digit: str, rule: HouseRule) -> Action:
        def change(label: str) -> Command:
            return use(rule.set_in(rules, label))

        labels, now = list(rule.choices), rule.chosen_in(rules)
        return choice(digit, rule.label, labels, now, change, f"house {rule.key}")

    numbered = zip(DIGITS, HOUSE_RULES, strict=True)
    actions = [changing(digit, rule) for digit, rule in numbered if rule.matters_in(rules)]
    loading = field(
        "f", "Rules from a file", partial(_named, use), "Load", word="load", **AS_A_PATH
    )
    return Form("House rules", [*actions, saving(rules, use), loading], key)


def saving(rules: Rules, use: Use | None) -> Action:
    def question(name: str) -> str:
        return f"Replace the rules that are saved as {name}?" if is_saved(name) else ""

    named = {"word": "save", "argument": "NAME", "question": question}
    return field("s", "Save these rules as", partial(SaveRules, rules, use), "Save", **named)


def _named(use: Use, name_or_path: str) -> Command:
    return use(find_rules(name_or_path.strip("\"'")))


def house_rules(rules: Rules) -> list[Line]:
    changes = differences(rules)
    return (
        [Line(f"Changed from {rules.extends}: {'; '.join(changes)}", "warning")] if changes else []
    )


def rules_explained(rules: Rules) -> list[Line]:
    return [
        Line(f"The {rules.name} rules.", "strong"),
        *house_rules(rules),
        *map(Line, describe(rules)),
    ]


def terms_in_words(table: Table) -> list[Line]:
    """The pace, and whatever else is not as usual."""
    settings = table.settings
    named = [
        n for n, value in settings.settings.items() if n == "pace" or value != USUAL.settings[n]
    ]
    parts = [f"Rules: {table.rules.name}.", *map(settings.in_words, named)]
    parts += table.lineup.in_words(table.rules)
    if not settings.pace:
        parts.append("At pace 0, timing can show who holds a Spite.")
    return [Line(" ".join(parts)), *house_rules(table.rules)]
