"""Chromium, driven by Playwright, and what a person does on a page."""

import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PHONE, TABLET, TELEVISION = (360, 640), (768, 1024), (1920, 1080)
PATIENCE = 200
# The browser calls nobody by itself.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def chromium():
    """Its path. With P2PSPITE_NEEDS_BROWSER set, as in `.ci/run`, a lack fails the test."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not (found and AXE.exists()):
        stop = pytest.fail if os.environ.get("P2PSPITE_NEEDS_BROWSER") else pytest.skip
        stop("needs `chromium` on the path, and `npm install` for axe")
    return found


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    path = chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


class Device:
    """A browser of its own. It keeps every message that it is sent, and every fault."""

    def __init__(self, browser, url, size=PHONE, **options):
        self.is_touched = size[0] < 1000
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, has_touch=self.is_touched, **options
        )
        self.context.set_default_timeout(1000 * PATIENCE)
        self.page = page = self.context.new_page()
        self.frames, self.faults = [], []
        page.on("websocket", lambda ws: ws.on("framereceived", lambda f: self.frames.append(f)))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Policy" in said.text and self.faults.append(said.text))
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
        self.page.get_by_label(label, exact=True).select_option(option)

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def unfold(self, title):
        self.touch(self.page.locator("summary", has_text=title))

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

    def link(self, other_than=""):
        """The invitation that the owner's page shows."""
        code = self.page.locator("code", has_text="http://").last
        return self.until(lambda: (link := code.inner_text()) != other_than and link)

    def serious_faults(self):
        self.page.evaluate(AXE.read_text("utf-8"))
        found = self.page.evaluate("axe.run().then((result) => result.violations)")
        grave = (each for each in found if each["impact"] in ("serious", "critical"))
        return [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
            for each in grave
        ]

    def out_of_sight(self):
        """Each part of the table that is off the screen, or under another."""
        return self.page.evaluate(
            """[...document.querySelectorAll(".spot, .notice .status, .bar")].filter((each) => {
              const { left, right, top, bottom } = each.getBoundingClientRect();
              const corners = [[left + 6, top + 8], [right - 6, bottom - 8]];
              return !corners.every(([x, y]) => each.contains(document.elementFromPoint(x, y)));
            }).map((each) => each.ariaLabel ?? each.className)"""
        )
