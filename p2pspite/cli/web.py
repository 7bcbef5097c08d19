"""`p2pspite web`: the whole game in a browser on this machine."""

import argparse
import asyncio
import json
import threading
import time
import webbrowser
from dataclasses import replace
from functools import partial

from p2pspite.cli.flags import add_guest_port, add_plugins, registry_from, whole
from p2pspite.common.tasks import first_of
from p2pspite.lan.options import TableOptions
from p2pspite.net.addresses import own_addresses
from p2pspite.present.home import Home
from p2pspite.storage.fault_log import logged_faults
from p2pspite.storage.own_page import OwnPage, last_page
from p2pspite.storage.settings import load_settings
from p2pspite.system import event_loop
from p2pspite.system.signals import STOP_REQUESTS, handling
from p2pspite.web.lending import Lending
from p2pspite.web.passes import key_of, new_secret
from p2pspite.web.site import Site
from p2pspite.web.visitor import Visitor

LOOPBACK = "127.0.0.1"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=whole(0, 65535), default=0, metavar="N", help="0 picks the last one, or any")
    add("--lan", action="store_true", help="let it invite other devices to a table")
    add("--no-open", action="store_true", help="only print the address")
    add("--json", action="store_true", help="print the address as a JSON event")
    add("--interface", metavar="ADDR", help="look for tables, host and invite there only")
    add("--no-announce", action="store_true", help="use no mDNS: join by address")
    add_guest_port(parser)
    add_plugins(parser)


def run(args: argparse.Namespace) -> int:
    own_addresses(args.interface)  # refuses a wrong one at once
    options = TableOptions(
        "", registry_from(args), None, args.interface, announce=not args.no_announce
    )
    event_loop.run(_serve(replace(options, guest_port=args.guest_port or args.port), args))
    return 0


async def _serve(options: TableOptions, args: argparse.Namespace) -> None:
    why_not = "" if args.lan else "To seat phones, start with: p2pspite web --lan"
    lend = partial(Lending.of, why_not=why_not)
    site, owner, stop = Site(), Visitor(load_settings(), options.registry, lend), asyncio.Event()
    with logged_faults(), handling(stop.set, "SIGINT", *STOP_REQUESTS):
        try:
            site.passes.holders[key_of(secret := _listen(site, args.port))] = owner
            owner.open(home := Home(owner, options))
            home.go_back_to_guests()
            url = site.link(LOOPBACK, secret)
            words = f"Play at {url}\nKeep that address to yourself. Ctrl-C stops the game."
            print(json.dumps({"event": "serving", "url": url}) if args.json else words, flush=True)
            if not args.no_open:
                # Other users of this machine can read a command line, so that link works once.
                once = site.link(LOOPBACK, site.passes.ticket(secret))
                threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
            await first_of(stop.wait(), _keep_address(site.port, secret))
        finally:
            owner.send_away(
                "p2pspite has stopped. Start it again with: p2pspite web", is_final=False
            )
            await owner.finish()
            await site.close()


async def _keep_address(port: int, secret: str) -> None:
    """It lasts from when the program last ran, and not from when it started."""
    while True:
        await asyncio.sleep(600)
        OwnPage(port, secret, int(time.time())).write()


def _listen(site: Site, port: int) -> str:
    """Gives the owner's secret. Where it can, it keeps the last address, for a tab left open."""
    last = last_page()
    if port or not last:
        site.listen([LOOPBACK], port)
    else:
        site.listen_near(LOOPBACK, last.port)
    secret = last.secret if last and last.port == site.port else new_secret()
    OwnPage(site.port, secret, int(time.time())).write()
    return secret
