"""`p2pspite rules`: list the rule sets, explain one, or print it as a file."""

import argparse
import shutil
import textwrap

from p2pspite.rules import BadRules, Rules
from p2pspite.rules.describe import describe, differences, summary
from p2pspite.rules.schema import PRESETS
from p2pspite.rules.template import to_toml
from p2pspite.storage.named_rules import find_rules, rule_names

_WIDEST = 88


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help=f"{', '.join(PRESETS)} or a house-rule file"
    )
    parser.add_argument(
        "--toml", action="store_true", help="print a commented file to start house rules from"
    )


def run(args: argparse.Namespace) -> int:
    if args.toml:
        print(to_toml(find_rules(args.name or PRESETS[0])), end="")
    elif args.name:
        _explain(find_rules(args.name))
    else:
        for name in rule_names():
            print(f"{name:8} {_summary_of(name)}")
        print(
            f"\n`p2pspite rules NAME` explains one; {PRESETS[0]} is the default.\n"
            "`p2pspite rules NAME --toml > house.toml` starts your own, for `--rules house.toml`."
        )
    return 0


def _summary_of(name: str) -> str:
    try:
        return summary(find_rules(name))
    except BadRules as error:
        return str(error)


def _explain(rules: Rules) -> None:
    width = min(max(shutil.get_terminal_size().columns, 20), _WIDEST) - 1
    print(rules.name)
    if changes := differences(rules):
        print(f"\nHow these rules differ from {rules.extends}:")
        for change in changes:
            print(textwrap.fill(change, width, initial_indent="- ", subsequent_indent="  "))
    for paragraph in describe(rules):
        print(f"\n{textwrap.fill(paragraph, width)}")
