"""A review as a file that needs no server: the game's own page, with each of its states inside."""

import base64
import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from p2pspite.bots.registry import builtin_bots
from p2pspite.present.parts import Action
from p2pspite.present.review import Study
from p2pspite.review.game_review import review_of
from p2pspite.storage.home import write_whole
from p2pspite.storage.settings import Settings
from p2pspite.web.assets import assets
from p2pspite.web.forms import Block, Controls
from p2pspite.web.study_page import study_page
from p2pspite.web.visitor import Visitor

MOST_JUDGED = 150  # decisions; a game between bots that are stuck can have thousands

_UNUSED = ("link.js", "channel.js", "noble.js")
# From disk a browser loads no module that is a file, but it does load one that is an address.
_LOADER = """const map = Object.assign(document.createElement("script"), {{ type: "importmap" }});
map.textContent = {};
document.head.append(map);
addEventListener("DOMContentLoaded", () => import("main.js"));
"""


class _Filed(Study):
    """It offers only what leads to another of its own states."""

    def bar(self) -> list[Action]:
        return super().bar()[: 3 if self._marked else 2]

    def more(self) -> Iterator[Action]:
        return (each for each in super().more() if each.word == "quit")

    @property
    def state(self) -> int:
        """0 is the overview."""
        return 0 if self.is_at_overview else self.at + 1

    def show(self, state: int) -> None:
        self.is_at_overview, self.at = not state, max(0, state - 1)


def replay_assets() -> dict[str, bytes]:
    """What `write_replay` expects in `../assets`, by name."""
    files = {path[1:]: data for path, (_, data) in assets().items()}
    modules = {n: data for n, data in files.items() if n.endswith(".js") and n not in _UNUSED}
    modules["link.js"] = modules.pop("filed.js")
    imports = {
        name: "data:text/javascript;base64,"
        + base64.b64encode(code.replace(b'from "./', b'from "')).decode()
        for name, code in modules.items()
    }
    loader = _LOADER.format(json.dumps(json.dumps({"imports": imports})))
    looks = {name: data for name, data in files.items() if name.endswith((".css", ".svg"))}
    return looks | {"main.js": loader.encode()}


def write_replay(record: Path, seat: int, back: str) -> None:
    """Beside the record, as that seat's review. Closing it goes to the address `back`."""
    review = review_of(record, seat=seat, most=MOST_JUDGED)
    study = _Filed(Visitor(Settings(), builtin_bots(), print), review.replay, seat, review)
    pages = [_page(study, state, back) for state in range(study.last + 2)]
    packed = base64.b64encode(gzip.compress(json.dumps(pages).encode(), mtime=0))
    page = assets()["/"][1].replace(b'href="', b'href="../assets/')
    page = page.replace(b'type="module" src="', b'src="../assets/')
    write_whole(
        record.with_suffix(".html"), page.replace(b"<body", b'<body data-pages="%s"' % packed)
    )


def _page(study: _Filed, state: int, back: str) -> Block:
    study.show(state)
    page, links = study_page(study, controls := Controls(study)), dict[str, int | str]()
    *_, closing = page["tools"]
    page["tools"], links[closing["id"]] = [closing], back
    if state:
        page["tools"].insert(0, closing | {"id": "overview", "label": "Overview"})
        links["overview"] = 0
        del page["table"]["piles"]
    for name in controls.acts.keys() - {closing["id"], "menu", "piles"}:
        study.show(state)
        controls.acts[name]("")
        links[name] = study.state
    return page | {"reply": {"n": 0, "text": ""}, "links": dict(sorted(links.items()))}
