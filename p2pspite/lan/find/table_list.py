"""A table as a line of text: in a list, or as the command that joins it."""

from p2pspite.common.errors import SpiteError
from p2pspite.net.addresses import parse_address
from p2pspite.net.discovery import FoundTable
from p2pspite.net.table_info import Listed


def table_listing(table: FoundTable) -> str:
    info, (host, _) = table.info, table.address
    who = {
        Listed.OPEN: f"{info.taken} of {info.seats} seats",
        Listed.PLAYING: f"{info.taken} playing",
        Listed.TOURNAMENT: f"{info.taken} entered",
    }
    notes = [who[info.kind], info.rules, *(["needs a code"] if info.locked else [])]
    return f"{info.table}  ({', '.join(notes)}, at {host})"


def read_join_command(typed: str) -> tuple[str, str | None, bool]:
    """HOST:PORT, or the whole command that a host's screen shows.

    Gives the address, any code, and whether it is a tournament's.
    """
    if not typed.strip():
        raise SpiteError("Type the address first. The host's screen shows it.")
    address, _, code = typed.rpartition("join ")[2].partition("--code")
    if not parse_address(address := address.strip(" '\"")):
        raise SpiteError(f"`{address}` is not an address. One looks like 192.168.1.20:40123.")
    return address, code.strip(" ='\"") or None, "tournament " in typed
