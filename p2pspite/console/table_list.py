"""An open table as one line of a list."""

from p2pspite.net.discovery import FoundTable


def table_listing(table: FoundTable) -> str:
    info, (host, _) = table.info, table.address
    notes = [f"{info.taken} of {info.seats} seats", info.rules, *["needs a code"] * info.locked]
    return f"{info.table}  ({', '.join(notes)}, at {host})"
