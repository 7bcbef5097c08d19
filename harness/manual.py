"""The manual's pages and sections."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def sections(page):
    """The text under each heading, by its anchor."""
    text = re.sub(
        r"^```.*?^```",
        lambda code: code[0].replace("\n#", "\n #"),
        page.read_text("utf-8"),
        flags=re.M | re.S,
    )
    parts = re.split(r"^#+ (.*)$", text, flags=re.M)[1:]
    anchors = (re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True))
