"""The page's side of the socket, without a browser."""

import json
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 90


def socket_to(url, **options):
    host = url.split("/")[2]
    return connect(f"ws://{host}/socket", **{"origin": f"http://{host}", "proxy": None} | options)


def blocks_in(part, kind):
    if isinstance(part, dict):
        yield from [part] * (part.get("kind") == kind)
    for child in (
        part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    ):
        yield from blocks_in(child, kind)


class Client:
    def __init__(self, url):
        self.address, _, self.secret = url.partition("#")
        self.page, self.pages, self.is_closed = {}, [], False
        self.socket = socket_to(url).__enter__()
        self.socket.send(json.dumps({"secret": self.secret}))
        self._news = threading.Condition()
        threading.Thread(target=self._listen, daemon=True).start()
        self.until(lambda: self.page or self.is_closed)

    @property
    def url(self):
        return f"{self.address}#{self.secret}"

    @property
    def text(self):
        return json.dumps(self.page, ensure_ascii=False)

    def _listen(self):
        with suppress(ConnectionClosed):
            for message in map(json.loads, self.socket):
                with self._news:
                    self.secret = message.get("secret") or self.secret
                    if "page" in message:
                        self.page = message["page"]
                        self.pages.append(self.page)
                    self._news.notify_all()
                if not message:
                    self.socket.send("{}")
        with self._news:
            self.is_closed = True
            self._news.notify_all()

    def until(self, condition):
        with self._news:
            found = self._news.wait_for(condition, PATIENCE)
            assert found, self.text
            return found

    def wait_for(self, text):
        self.until(lambda: text in self.text)

    def send(self, name, value=""):
        self.socket.send(json.dumps({"do": name, "value": value}))

    def do(self, name, value=""):
        """Once it is on offer."""
        self.wait_for(f'"id": "{name}"')
        self.send(name, value)
        return self

    def copyable(self, label, other_than=""):
        texts = lambda: (b["text"] for b in blocks_in(self.page, "copy") if b["label"] == label)  # noqa: E731
        return self.until(lambda: next((text for text in texts() if text != other_than), None))

    def farewell(self):
        self.until(lambda: self.is_closed)
        return self.socket.close_code, self.socket.close_reason


def hosting(url):
    """An owner in a lobby, with an invitation showing."""
    return Client(url).do("Host a table").do("Invite a guest")


def seated(owner, name):
    guest = Client(link := owner.copyable("Link")).do("Your name", name)
    owner.copyable("Link", other_than=link)
    owner.wait_for(f"{name}, on ")
    return guest
