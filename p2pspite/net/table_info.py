"""What a table tells anyone who asks."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import shaped
from p2pspite.common.text import MAX_TABLE_NAME, clean
from p2pspite.common.versions import PROTOCOL

MAX_VERSION = 65535
_MAX_SEATS = 99

Version = Annotated[int, Meta(ge=0, le=MAX_VERSION)]


class Listed(StrEnum):
    """What is advertised. It is the key of its name in mDNS."""

    OPEN = "table"
    PLAYING = "playing"
    TOURNAMENT = "tournament"


@dataclass(frozen=True)
class TableInfo:
    """What a table tells strangers. `seats` is the most that it takes; `locked` needs a code."""

    table: str
    seats: Annotated[int, Meta(ge=1, le=_MAX_SEATS)]
    taken: Annotated[int, Meta(ge=0)]
    rules: str
    locked: bool = False
    version: Version = PROTOCOL
    kind: Listed = Listed.OPEN

    def to_wire(self) -> dict[str, object]:
        return asdict(self) | {"kind": self.kind.value}

    @classmethod
    def received(cls, value: object) -> "TableInfo":
        """Check and clean a peer's map. Other keys are ignored, so any version can be listed."""
        given = {key: each for key, each in shaped(value, dict).items() if type(key) is str}
        info = shaped({"locked": None, "version": None} | given, cls)  # a peer must state these
        if info.taken > info.seats:
            raise Malformed("more players than seats")
        table, rules = (clean(name, MAX_TABLE_NAME) for name in (info.table, info.rules))
        return replace(info, table=table or "(no name)", rules=rules)


def version_advice(theirs: int) -> str | None:
    """Who must upgrade, if the other side speaks another version of the protocol."""
    if theirs == PROTOCOL:
        return None
    who = "You" if theirs > PROTOCOL else "They"
    return f"{who} must upgrade p2pspite: they speak protocol {theirs}, and you speak {PROTOCOL}."
