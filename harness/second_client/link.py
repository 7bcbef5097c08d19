"""One dialled link, from docs/protocol/links.md."""

import secrets
import socket
import ssl
import time
from contextlib import contextmanager, suppress

import msgpack
from cryptography import x509

from harness.crypto.second_client import randoms
from harness.second_client.table_code import TableCode

PROTOCOL = 3
PATIENCE = 90  # Seconds, for any one thing that the host owes.
TICK = 0.5


class Link:
    def __init__(self, tls):
        self._tls = tls
        self._unread = b""
        self._last_sent = time.monotonic()
        self._welcomed = False
        certificate = x509.load_der_x509_certificate(tls.getpeercert(binary_form=True))
        self.their_key = certificate.public_key().public_bytes_raw()

    def send(self, *message):
        self._send_frame(msgpack.packb(message))

    def messages(self):
        """What arrives, and ["tick"] when nothing does, until the caller has what it waits for."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if self._welcomed and time.monotonic() - self._last_sent > 1:
                self._send_frame(b"")
            try:
                body = self._read_frame()
            except TimeoutError:
                yield ["tick"]
                continue
            if not body:
                continue
            message = msgpack.unpackb(body)
            if message is None:
                raise ConnectionError("The host closed the link.")
            if message == ["ping"]:
                self.send("pong")
            else:
                yield message
        raise TimeoutError("The host did not send what was due.")

    def shake_hands(self, identity, code):
        nonce = secrets.token_bytes(32)
        self.send("hello", PROTOCOL, "player", identity.key, nonce)
        (challenge,) = self._expect("challenge")
        transcript = identity.key + self.their_key + nonce + challenge
        table_code = TableCode(code, *randoms(1))
        self.send("proof", identity.sign(b"link", transcript), table_code.offer)
        ours, theirs = table_code.confirmations(transcript, *self._expect("code"))
        self.send("confirm", ours)
        assert self._expect("welcome") == [theirs]
        self._welcomed = True

    def say_here(self, host, port):
        self.send("here", secrets.token_bytes(16), port, [host])
        self._expect("here")

    def say_bye(self):
        # The host may go first. Closing with bytes unread could lose it our last statements.
        with suppress(ConnectionError, ssl.SSLError):
            self.send("bye")
            self._send_frame(msgpack.packb(None))
            for _ in self.messages():
                pass

    def _expect(self, word):
        message = next(message for message in self.messages() if message != ["tick"])
        assert message[0] == word, message
        return message[1:]

    def _send_frame(self, body):
        self._tls.settimeout(PATIENCE)
        self._tls.sendall(len(body).to_bytes(4) + body)
        self._last_sent = time.monotonic()

    def _read_frame(self):
        self._tls.settimeout(TICK)
        while len(self._unread) < (end := 4 + int.from_bytes(self._unread[:4])):
            if not (more := self._tls.recv(1 << 16)):
                raise ConnectionError("The link was cut.")
            self._unread += more
        body, self._unread = self._unread[4:end], self._unread[end:]
        return body


@contextmanager
def dial(host, port, identity, code):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    with (
        socket.create_connection((host, port), PATIENCE) as plain,
        context.wrap_socket(plain) as tls,
        # Nothing is accepted here, but `here` must name a port, and it should be our own.
        socket.create_server((tls.getsockname()[0], 0)) as listener,
    ):
        tls.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link = Link(tls)
        link.shake_hands(identity, code)
        link.say_here(*listener.getsockname())
        yield link
        link.say_bye()
