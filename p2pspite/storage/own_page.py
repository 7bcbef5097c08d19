"""Where `p2pspite web` last served its owner, so that an open tab finds it after a restart."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.storage.evenings import is_recent
from p2pspite.storage.home import home, write_whole
from p2pspite.storage.json_file import read_json


class OwnPage(msgspec.Struct, frozen=True):
    """The address of the owner's page."""

    port: Annotated[int, msgspec.Meta(ge=1, le=65535)]
    secret: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{22}\Z")]
    since: int
    version: Literal[1] = 1

    def write(self) -> None:
        with suppress(SpiteError):  # then only a restart needs a new tab
            write_whole(_path(), msgspec.json.encode(self), private=True)


def last_page() -> OwnPage | None:
    """A secret lapses a night after its last use. One that cannot be read is simply replaced."""
    with suppress(SpiteError):
        page = read_json(_path(), 1024, msgspec.json.Decoder(OwnPage).decode)
        return page if page and is_recent(page.since) else None
    return None


def _path() -> Path:
    return home() / "page.json"
