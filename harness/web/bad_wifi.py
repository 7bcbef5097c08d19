"""An HTTP proxy on loopback that is slow, or lets WebSocket handshakes hang."""

import asyncio
import re
import threading
from contextlib import suppress


class BadWifi:
    """Give a browser `proxy`. A WebSocket is tunnelled, so only those can be stalled."""

    def __init__(self):
        self.round_trip = 0.0
        self.is_stalling, self.stalled = False, 0
        self._open = set()
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._carry, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.proxy = {"server": f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"}
        return self

    def __exit__(self, *_):
        self.cut()
        self._loop.call_soon_threadsafe(self._server.close)

    def cut(self):
        for writer in list(self._open):
            self._loop.call_soon_threadsafe(writer.transport.abort)

    async def _carry(self, reader, writer):
        self._open.add(writer)
        with suppress(OSError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            is_tunnel = head.startswith(b"CONNECT")
            port = re.match(rb"\w+ (?:http://)?127\.0\.0\.1:(\d+)", head)
            if is_tunnel and self.is_stalling:
                self.stalled += 1
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await reader.read()
            elif port:
                await asyncio.sleep(self.round_trip)  # TCP's own handshake
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", int(port[1]))
                if is_tunnel:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    far_writer.write(re.sub(rb"http://[^/]+", b"", head, count=1))
                await asyncio.gather(self._pass(reader, far_writer), self._pass(far_reader, writer))
        self._open.discard(writer)
        writer.close()

    async def _pass(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                self._loop.call_later(self.round_trip / 2, writer.write, data)
        self._loop.call_later(self.round_trip / 2, writer.close)
