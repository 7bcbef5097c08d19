"""`p2pspite tables`: list the open tables, or all of them."""

import argparse
import asyncio
import json
import sys

from p2pspite.cli.flags import seconds
from p2pspite.net.addresses import format_address, own_addresses
from p2pspite.net.discovery import Browser, FoundTable
from p2pspite.net.table_info import Listed, version_advice
from p2pspite.system import event_loop

_LONGEST_WAIT = 3600
_SHARED_KEY = (
    "Two hosts have one key, so their data folders are copies. They cannot sit at one table until "
    "one deletes the `identities` folder in theirs."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_search_options(parser, wait=2.0)
    parser.add_argument("--all", action="store_true", help="list games in play too")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def add_search_options(parser: argparse.ArgumentParser, wait: float) -> None:
    parser.add_argument(
        "--wait",
        type=seconds(0, _LONGEST_WAIT),
        default=wait,
        metavar="SECONDS",
        help="how long to look (default: %(default)g)",
    )
    parser.add_argument("--interface", metavar="ADDR", help="look only from this local address")


def run(args: argparse.Namespace) -> int:
    own_addresses(args.interface)  # Refuses a wrong --interface at once.
    wanted = {Listed.OPEN: True, Listed.PLAYING: args.all, Listed.TOURNAMENT: not args.json}
    kinds = [kind for kind, is_wanted in wanted.items() if is_wanted]
    tables, problem = event_loop.run(_look(args.interface, args.wait, kinds))
    if problem:
        print(f"p2pspite: {problem}", file=sys.stderr)
    if args.json:
        print(json.dumps([_as_json(table) for table in tables]))
    elif tables:
        print(_as_columns(tables))
        if len({table.fingerprint for table in tables}) < len(tables):
            print(_SHARED_KEY)
    else:
        more = "" if args.all else " --all lists games in play."
        print("No open tables. Open one with `p2pspite host`." + more)
        print("If one should be here, `p2pspite doctor` looks for the cause.")
    return 0


async def _look(
    interface: str | None, wait: float, kinds: list[Listed]
) -> tuple[list[FoundTable], str | None]:
    async with Browser(interface, kinds) as browser:
        await asyncio.sleep(wait)
        return browser.tables(), browser.problem


def _as_json(table: FoundTable) -> dict[str, object]:
    return {
        "table": table.info.table,
        "address": format_address(table.address),
        "seats": table.info.seats,
        "taken": table.info.taken,
        "rules": table.info.rules,
        "locked": table.info.locked,
        "fingerprint": table.fingerprint,
        "playing": table.info.kind is Listed.PLAYING,
    }


def _as_columns(tables: list[FoundTable]) -> str:
    from p2pspite.console.columns import as_columns

    rows = [["Table", "Seats", "Rules", "Address", "Host's key", ""], *map(_as_row, tables)]
    return "\n".join(as_columns(rows))


def _as_row(table: FoundTable) -> list[str]:
    info = table.info
    note = "full" if info.taken == info.seats else "needs a code" if info.locked else ""
    note = {Listed.PLAYING: "playing", Listed.TOURNAMENT: "tournament"}.get(info.kind, note)
    return [
        info.table,
        f"{info.taken} of {info.seats}",
        info.rules,
        format_address(table.address),
        table.fingerprint,
        version_advice(info.version) or note,
    ]
