"""`p2pspite doctor`: say why tables cannot be seen or reached."""

import argparse
import shutil
import textwrap

from p2pspite.cli.tables import add_search_options
from p2pspite.common.errors import UsageError
from p2pspite.common.text import clean
from p2pspite.net.addresses import Address, parse_address
from p2pspite.net.doctor import Grade, examine, general_advice
from p2pspite.system import event_loop

_WIDEST = 100
_NARROWEST = 40


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address", nargs="?", metavar="HOST:PORT", help="also try the table at this address"
    )
    add_search_options(parser, wait=3.0)


def run(args: argparse.Namespace) -> int:
    target = None if args.address is None else parse_address(args.address)
    if args.address is not None and target is None:
        raise UsageError(
            f"{clean(args.address, 60)!r} is not an address. "
            "Give HOST:PORT, as shown on the host's screen."
        )
    return event_loop.run(_report(args.interface, target, args.wait))


async def _report(interface: str | None, target: Address | None, wait: float) -> int:
    verdicts = set()
    async for finding in examine(interface, target, wait):
        verdicts.add(finding.verdict)
        _say(f"{finding.verdict.value:<7}", f"{finding.subject}: {finding.words}")
    if verdicts != {Grade.OK}:
        print("\nIf a table cannot be seen or reached:")
        for advice in general_advice():
            _say("- ", advice)
    return int(Grade.FAULT in verdicts)


def _say(lead: str, words: str) -> None:
    """Wrap prose, and leave the commands after it whole so that they can be copied."""
    prose, *commands = words.split("\n")
    indent = " " * len(lead)
    wrapped = textwrap.fill(
        prose,
        max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns - 1)),
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(wrapped, *(f"{indent}  {command}" for command in commands), sep="\n", flush=True)
