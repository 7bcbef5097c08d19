"""Chromium, Firefox and WebKit, each as a function that runs a script in a page of some size.

Playwright drives only its own builds of the last two. These are the system's, so Firefox is spoken
to in WebDriver BiDi, and WebKitGTK in WebDriver.
"""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from harness.web.browsing import PATIENCE, Device, launched, needed

# With these Firefox calls nobody by itself: all but loopback goes to a proxy that is not there.
_FIREFOX_SETTINGS = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 1,
    "network.proxy.socks5_remote_dns": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.dns.disablePrefetch": True,
}


@contextmanager
def chromium():
    def run(url, size, script):
        device = Device(browser, url, size)
        with device.context:
            return device.page.evaluate(script)

    with launched() as browser:
        yield run


@contextmanager
def firefox():
    def ask(method, **params):
        link.send(json.dumps({"id": next(ids), "method": method, "params": params}))
        answer = json.loads(link.recv(PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    def run(url, size, script):
        tab, viewport = ask("browsingContext.create", type="tab"), _viewport(*size)
        ask("browsingContext.setViewport", viewport=viewport, **tab)
        ask("browsingContext.navigate", url=url, wait="complete", **tab)
        as_text = f"({script}).then(JSON.stringify)"
        done = ask("script.evaluate", expression=as_text, target=tab, awaitPromise=True)
        ask("browsingContext.close", **tab)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    program, ids = needed("firefox-esr", "firefox"), count()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, ExitStack() as stack:
        settings = (f"user_pref({json.dumps(each)[1:-1]});" for each in _FIREFOX_SETTINGS.items())
        Path(profile, "user.js").write_text("\n".join(settings))
        flags = "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile
        log = stack.enter_context(_running(profile, program, *flags))
        address = _awaited(lambda: re.search(r"listening on (ws://\S+)\n", log.read_text()))[1]
        link = stack.enter_context(connect(f"{address}/session", proxy=None, open_timeout=PATIENCE))
        ask("session.new", capabilities={})
        yield run


@contextmanager
def webkit():
    def ask(path, method="POST", **body):
        link = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        link.request(method, f"/session{path}", json.dumps(body))
        with link.getresponse() as answer:
            value = json.load(answer)["value"]
            assert answer.status == 200, value
        return value

    def evaluate(script):
        return ask(f"{session}/execute/sync", script=f"return ({script})", args=[])

    def run(url, size, script):
        ask(f"{session}/url", url=url)
        ask(f"{session}/window/rect", **_viewport(size[0], size[1] + toolbar))
        _awaited(lambda: evaluate("[innerWidth, innerHeight]") == list(size))
        return evaluate(script)

    driver, screen = needed("WebKitWebDriver"), needed("Xvfb")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, ExitStack() as stack:
        log = stack.enter_context(
            _running(home, screen, "-displayfd", "1", "-screen", "0", "2000x1300x24")
        )
        display = _awaited(lambda: re.search(r"(?m)^(\d+)\n", log.read_text()))[1]
        # Or its toolbar would be wider than a phone.
        (theme := Path(home, "gtk-3.0")).mkdir()
        (theme / "gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; border: 0 }")
        drawing = {
            "XDG_CONFIG_HOME": home,
            "DISPLAY": f":{display}",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        stack.enter_context(_running(home, driver, f"--port={port}", **drawing))
        wanted = {"alwaysMatch": {"timeouts": {"script": 1000 * PATIENCE}}}
        session = "/" + _awaited(lambda: ask("", capabilities=wanted))["sessionId"]
        stack.callback(ask, session, "DELETE")
        toolbar = ask(f"{session}/window/rect", "GET")["height"] - evaluate("innerHeight")
        yield run


def _viewport(width, height):
    return {"width": width, "height": height}


@contextmanager
def _running(home, *command, **variables):
    """Gives the file that its output goes to."""
    log, variables = Path(home, f"{Path(command[0]).name}.log"), {"HOME": home} | variables
    with (
        log.open("wb") as out,
        subprocess.Popen(command, stdout=out, stderr=out, env=os.environ | variables) as process,
    ):
        try:
            yield log
        finally:
            process.terminate()


def _awaited(look):
    deadline = time.monotonic() + PATIENCE
    while True:
        with suppress(ConnectionRefusedError):
            if found := look():
                return found
        assert time.monotonic() < deadline, "the browser did not get there"
        time.sleep(0.05)
