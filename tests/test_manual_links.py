"""Every link and command in the manual leads somewhere."""

import argparse
import importlib
import re
import shlex

import pytest

from harness.manual import PAGES, sections
from p2pspite.cli import COMMANDS

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@each_page
def test_each_link_has_its_page_and_heading(page):
    for links in re.findall(r'\]\((?!http)([^)\s]+)\)|src="([^"]+)"', page.read_text("utf-8")):
        name, _, anchor = "".join(links).partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in sections(target)), links


@each_page
def test_each_command_has_the_flags_that_it_is_given(page):
    for line in re.findall(
        r"(?:^|`|\$ |uv run )p2pspite ([a-z][^`\n#>|]*)", page.read_text("utf-8"), re.M
    ):
        name, *words = shlex.split(line)
        if name in COMMANDS:
            importlib.import_module(f"p2pspite.cli.{name}").configure(
                parser := argparse.ArgumentParser()
            )
            choices = next((a.choices for a in parser._actions if isinstance(a.choices, dict)), {})
            parser = choices.get(next(iter(words), ""), parser)
            assert {w for w in words if w.startswith("--")} <= set(parser._option_string_actions), (
                line
            )
