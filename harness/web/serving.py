"""`p2pspite web` on a thread of this process, which spares a test the start of another."""

import argparse
import asyncio
import json
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from unittest import mock

from harness.web.client import PATIENCE
from p2pspite.cli import web


@contextmanager
def serving(*arguments):
    """Gives the owner's address. Only its stdout and the signal that stops it are not real."""
    web.configure(parser := argparse.ArgumentParser())
    args = parser.parse_args([*arguments, "--json"])
    stop, printed = Future(), Future()

    @contextmanager
    def handling(handler, *_):
        stop.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, handler))
        yield

    def hear(line, **_):
        printed.set_result(line)

    with (
        mock.patch.multiple(web, create=True, handling=handling, print=hear),
        ThreadPoolExecutor(1) as thread,
    ):
        running = thread.submit(web.run, args)
        if running in wait([running, printed], PATIENCE, FIRST_COMPLETED).done:
            running.result()
        try:
            yield json.loads(printed.result(0))["url"]
        finally:
            stop.result(0)()
            running.result(PATIENCE)
