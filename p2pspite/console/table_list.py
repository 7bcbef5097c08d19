"""A table or a tournament that was found, as one line of a list."""

from p2pspite.net.discovery import FoundTable
from p2pspite.net.table_info import Listed


def table_listing(table: FoundTable) -> str:
    info, (host, _) = table.info, table.address
    who = {
        Listed.OPEN: f"{info.taken} of {info.seats} seats",
        Listed.PLAYING: f"{info.taken} playing",
        Listed.TOURNAMENT: f"{info.taken} entered",
    }
    notes = [who[info.kind], info.rules, *["needs a code"] * info.locked]
    return f"{info.table}  ({', '.join(notes)}, at {host})"
