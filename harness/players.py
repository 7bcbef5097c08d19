"""Real `p2pspite ... --json` processes, for tests, benchmarks and the rough LAN to watch."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

P2PSPITE = (sys.executable, "-m", "p2pspite")
LOOPBACK = "127.0.0.1"
ON_LOOPBACK = ("--interface", LOOPBACK)

Event = dict[str, Any]


class Player:
    """One process with the data folder `home`. `times[n]` is when `events[n]` was read."""

    def __init__(
        self,
        home: Path,
        arguments: Sequence[object],
        *,
        bot: str | None = "greedy",
        program: Sequence[object] = P2PSPITE,
        popen: Callable[..., subprocess.Popen] = subprocess.Popen,
    ) -> None:
        self.home = home
        self.events: list[Event] = []
        self.times: list[float] = []
        self.started = time.monotonic()
        self._stderr: list[str] = []
        self._silent = False
        self._news = threading.Condition()
        self.process = popen(
            [*map(str, [*program, *arguments]), "--json", *(["--autoplay", bot] if bot else [])],
            env=os.environ | {"P2PSPITE_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        jobs = (self._read_events, self._read_words)
        self._readers = [threading.Thread(target=job, daemon=True) for job in jobs]
        for reader in self._readers:
            reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def said(self) -> str:
        """Its stderr so far."""
        return "".join(self._stderr)

    def all(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["event"] == kind]

    def wait_for(self, kind: str, **fields: object) -> Event:
        """The first such event. Raises if the process ends without one."""

        def found() -> Event | None:
            return next((e for e in self.all(kind) if fields.items() <= e.items()), None)

        return self.wait_until(found, f"`{kind}` {fields}")

    def wait_until(self, found: Callable[[], Any], what: str = "that") -> Any:
        with self._news:
            self._news.wait_for(lambda: self._silent or found())
        if outcome := found():
            return outcome
        raise RuntimeError(f"Exit status {self.finish()} before {what}: {self.said}")

    def time_of(self, kind: str) -> float:
        return self.times[self.events.index(self.wait_for(kind))]

    def address(self, host: str = LOOPBACK) -> str:
        return f"{host}:{self.wait_for('listening')['port']}"

    def record(self) -> Path:
        (path,) = (self.home / "records").glob("*.spite")
        return path

    def finish(self) -> int:
        """Wait for its exit status, and for all that it printed."""
        status = self.process.wait()
        for reader in self._readers:
            reader.join()
        return status

    def kill(self) -> None:
        self.process.kill()
        self.finish()

    def _read_events(self) -> None:
        try:
            with self.process.stdout as lines:
                for line in lines:
                    with self._news:
                        self.times.append(time.monotonic())
                        self.events.append(json.loads(line))
                        self._news.notify_all()
        finally:
            with self._news:
                self._silent = True
                self._news.notify_all()

    def _read_words(self) -> None:
        with self.process.stderr as lines:
            for line in lines:
                self._stderr.append(line)


def verdict_on(record: Path) -> dict[str, Any]:
    """What `p2pspite verify --json` says."""
    done = subprocess.run([*P2PSPITE, "verify", "--json", record], capture_output=True, check=False)
    return json.loads(done.stdout)
