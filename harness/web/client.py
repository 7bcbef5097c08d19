"""The page's side of the socket, without a browser."""

import hashlib
import json
import threading
from contextlib import suppress

from noise.connection import NoiseConnection
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 90
CONTROLS = ("button", "select", "field")


def socket_to(url, **options):
    host = url.split("/")[2]
    return connect(f"ws://{host}/socket", **{"origin": f"http://{host}", "proxy": None} | options)


def blocks_in(part, kind):
    if isinstance(part, dict):
        yield from [part] * (part.get("kind") == kind)
    for child in (
        part.values() if isinstance(part, dict) else part if isinstance(part, list | tuple) else ()
    ):
        yield from blocks_in(child, kind)


class Link:
    """The page's end of the cipher, by another implementation of Noise than the product's."""

    def __init__(self, url):
        self.noise = noise = NoiseConnection.from_name(b"Noise_NNpsk0_25519_ChaChaPoly_SHA256")
        noise.set_as_initiator()
        noise.set_prologue(b"p2pspite page 1")
        noise.set_psks(hashlib.sha256(url.partition("#")[2].encode()).digest())
        noise.start_handshake()
        self.socket, self.sent, self._sending = socket_to(url).__enter__(), [], threading.Lock()
        self._send(noise.write_message())
        with suppress(ConnectionClosed):
            noise.read_message(self.socket.recv(PATIENCE))
            self.say(b"{}")

    def say(self, data):
        with self._sending:
            self._send(self.noise.encrypt(data))

    def _send(self, data):
        self.sent.append(bytes(data))
        self.socket.send(self.sent[-1])

    def __iter__(self):
        data = b""
        for block in self.socket:
            if (data := data + self.noise.decrypt(block)).endswith(b"\n"):
                yield json.loads(data)
                data = b""


class Client:
    def __init__(self, url):
        self.address, _, self.secret = url.partition("#")
        self.page, self.pages, self.is_closed, self.last_words = {}, [], False, None
        self.link = Link(url)
        self._news, self._undone = threading.Condition(), 0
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
            for message in self.link:
                with self._news:
                    self.secret = message.get("secret") or self.secret
                    self.last_words = message.get("farewell", self.last_words)
                    self._undone -= "done" in message
                    if "page" in message:
                        self.page = message["page"]
                        self.pages.append(self.page)
                    self._news.notify_all()
                if not message:
                    with suppress(ConnectionClosed):  # its last words may still be unread
                        self.link.say(b"{}")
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

    def send(self, name, value="", **more):
        """It waits for the server's answer, so that another client's act cannot overtake it."""
        with self._news:
            self._undone += 1
        self.link.say(json.dumps({"do": name, "value": value} | more).encode())
        self.until(lambda: self._undone <= 0 or self.is_closed)

    def do(self, name, value=""):
        """Once a control with that id or label is on offer. One in a sheet comes first."""

        def found():
            parts = [self.page.get("sheet"), self.page]
            controls = (each for kind in CONTROLS for each in blocks_in(parts, kind))
            return next((each for each in controls if name in (each["id"], each["label"])), None)

        self.send(self.until(found)["id"], value)
        return self

    def copyable(self, label, other_than=""):
        texts = lambda: (b["text"] for b in blocks_in(self.page, "copy") if b["label"] == label)  # noqa: E731
        return self.until(lambda: next((text for text in texts() if text != other_than), None))

    def farewell(self):
        """The server's last words, or else the code with which the socket closed."""
        self.until(lambda: self.is_closed)
        return self.link.socket.close_code if self.last_words is None else self.last_words


def hosting(url):
    """An owner in a lobby, with an invitation showing."""
    return Client(url).do("Open the table").do("Invite a guest")


def seated(owner, name):
    guest = Client(owner.copyable("Link")).do("Your name", name)
    owner.wait_for(f"{name}, on ")
    return guest
