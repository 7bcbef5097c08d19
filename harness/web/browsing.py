"""Chromium, driven by Playwright, and what a person does on a page."""

import os
import shutil
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PHONE, TABLET, TELEVISION = (360, 640), (768, 1024), (1920, 1080)
PATIENCE = 200
# The browser calls nobody by itself.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# The wire is encrypted, so a message is caught as the page parses it.
_OVERHEARING = """{
  const parse = JSON.parse;
  JSON.parse = (text, ...rest) => {
    if (/^{"(page|secret)"/.test(text)) console.debug(text);
    return parse(text, ...rest);
  };
}"""


def needed(*names):
    """The path of one. With P2PSPITE_NEEDS_BROWSER set, as in `.ci/run`, a lack fails the test."""
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        _lacking(f"`{names[0]}` on the path")
    return found


def _lacking(what):
    (pytest.fail if os.environ.get("P2PSPITE_NEEDS_BROWSER") else pytest.skip)(f"needs {what}")


def script(name):
    """The function in one of the files here, as an expression."""
    return f"({Path(__file__).with_name(name).read_text('utf-8').rstrip().removesuffix(';')})"


@contextmanager
def launching():
    """Gives a function that starts a Chromium. Its argument may wrap that program in another."""
    from playwright.sync_api import sync_playwright

    def launch(wrapped=str):
        browser = playwright.chromium.launch(executable_path=wrapped(path), args=_QUIET)
        return browsers.enter_context(browser)

    path = needed("chromium", "chromium-browser")
    if not AXE.exists():
        _lacking("`npm install`, for axe")
    with sync_playwright() as playwright, ExitStack() as browsers:
        yield launch


@contextmanager
def launched():
    with launching() as launch:
        yield launch()


class Device:
    """A browser of its own. It keeps every message that it is sent, and every fault."""

    def __init__(self, browser, url, size=PHONE, **options):
        self.is_touched = size[0] < 1000
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, has_touch=self.is_touched, **options
        )
        self.context.set_default_timeout(1000 * PATIENCE)
        self.frames, self.faults = [], []
        self.open_tab(url)

    def open_tab(self, url):
        self.page = page = self.context.new_page()
        page.add_init_script(_OVERHEARING)
        page.on("console", lambda said: said.type == "debug" and self.frames.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "console",
            lambda said: (
                said.type == "error" and "Policy" in said.text and self.faults.append(said.text)
            ),
        )
        page.goto(url)

    @property
    def text(self):
        return self.page.inner_text("body")

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True)

    def touch(self, target, **options):
        target.tap(**options) if self.is_touched else target.click(**options)

    def press(self, label):
        self.touch(self.button(label))

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).first.select_option(option)

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).first.fill(text)
        self.page.keyboard.press("Enter")

    def unfold(self, title):
        self.touch(self.page.locator("summary", has_text=title).first)

    def place(self, name):
        return self.page.locator(f'button[data-place="{name}"]').first

    def wait_for(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, self.text
            self.page.wait_for_timeout(20)
        return found

    def sit(self, name):
        self.enter("Your name", name)
        self.button("Menu").wait_for()
        return self

    def link(self):
        """The invitation that the owner's page shows."""
        code = self.page.locator("code", has_text="http://").last
        return code.inner_text()

    def serious_faults(self):
        self.page.evaluate(AXE.read_text("utf-8"))
        found = self.page.evaluate("axe.run().then((result) => result.violations)")
        grave = (each for each in found if each["impact"] in ("serious", "critical"))
        return [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
            for each in grave
        ]

    def flaws(self):
        """What a stranger would trip over at the table."""
        return self.page.evaluate(script("flaws.js"))
