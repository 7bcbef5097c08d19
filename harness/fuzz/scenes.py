"""Fuzz targets for whole sessions: a seeded scene in memory, with one message of it replaced."""

import asyncio
import gc
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

from harness.lan.clock import LeapingLoop
from harness.lan.room import Hall, play_out
from harness.protocol.party import small_rules
from harness.seeding import seeded_secrets
from harness.shortcuts import checking_once, stand_in_group
from harness.tournament.club import SCRIPT, enter, one_result, organise
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, kind_of, pack, unpack
from p2pspite.common.shapes import decode
from p2pspite.crypto.identity import Identity
from p2pspite.net import handshake
from p2pspite.net.addresses import parse_address
from p2pspite.net.dial import ask, dial
from p2pspite.net.link import MAX_FRAME, Link, Role
from p2pspite.protocol.wire.messages import Message
from p2pspite.session import commands
from p2pspite.session.states import Stage

AFTERMATH = 3  # seconds for which a scene runs on after the replaced message
_OF_A_GAME = {kind.__struct_config__.tag for kind in Message.__args__}
_OF_A_LINK = {"hello", "challenge", "proof", "welcome", "here", "probe", "table", "ping", "pong"}


async def _handshake(hall):
    ann, me = hall.host(code="fig"), Identity()
    addresses = [parse_address(await ann.address())]
    await ann.reach(Stage.LOBBY)
    connect = hall.network.transport(None).connect
    for question in (
        lambda link, key: handshake.ask_about_table(link),
        lambda link, key: handshake.ask_if_playing(bytes(32), link, key),
        lambda link, key: handshake.ask_for_record(me, bytes(32), 0, link, key),
    ):
        with suppress(SpiteError):
            await ask(question, addresses, lambda key: True, connect)
    for code in (None, "fig"):
        with suppress(SpiteError):
            link = await dial(me, addresses, code=code, connect=connect)
            link.send(["here", bytes(16), 4000, ["10.0.0.9"]])
            await link.receive()


async def _lobby(hall):
    ann = hall.host(seats=4)
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    bob.session.lend("kid")
    bob.session.do(commands.SendChat("hello"))
    cy = await hall.join(ann, "cy")
    await cy.reach(Stage.PLAYING)


async def _feed(hall):
    ann, bob = await hall.apart("ann", "bob")
    with hall.on("wes"):
        wes = hall.look("wes", waits=True)
    await bob.until(lambda: bob.state.table.queue)
    await play_out(ann, bob)
    await wes.ending()
    ann.session.do(commands.Rematch())
    bob.session.do(commands.Rematch())
    await wes.until(lambda: wes.state.own_seat is not None)


async def _tournament(hall):
    organiser = organise(hall, 3, 1, **SCRIPT)
    await one_result(organiser, *(enter(hall, name, **SCRIPT) for name in ("ann", "bob")))


# Each scene, and which of its messages are worth replacing.
_SCENES = {
    "handshake": (_handshake, lambda role, kind: True),
    "lobby": (_lobby, lambda role, kind: kind not in _OF_A_LINK | _OF_A_GAME),
    "feed": (
        _feed,
        lambda role, kind: kind not in _OF_A_LINK and (role is Role.WATCHER or kind == "crowd"),
    ),
    "tournament": (_tournament, lambda role, kind: kind not in _OF_A_LINK and role is Role.ENTRANT),
}


class SceneTargets:
    """An input is a message's number in its scene, and what is sent in its place."""

    NAMES = tuple(_SCENES)

    def samples(self, name):
        by_kind = {}
        for number, body in enumerate(_play(name)[0]):
            by_kind.setdefault(kind_of(body), []).append(pack([number, unpack(body)]))
        spread = (each[:: len(each) // 4 + 1] for each in by_kind.values())
        return [sample for each in spread for sample in each]

    def __getattr__(self, name):
        def target(data):
            try:
                number, message = decode(data, tuple[int, object])
            except Malformed:
                return False
            return not _play(name, number, pack(message)[:MAX_FRAME])[1]

        return target


def _play(name, number=None, replacement=b""):
    """Gives the messages that could have been replaced, and whether any was found malformed."""
    scene, is_wanted = _SCENES[name]
    sent, refusals, send, replaced = [], [], Link.send_frame, asyncio.Event()

    def send_frame(link, body):
        if is_wanted(link.role, kind_of(body)):
            sent.append(body)
            if len(sent) - 1 == number:
                body = replacement
                replaced.set()
        send(link, body)

    async def main():
        playing, waiting = asyncio.create_task(scene(hall)), asyncio.create_task(replaced.wait())
        await asyncio.wait([playing, waiting], timeout=120, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.sleep(AFTERMATH)
        waiting.cancel()
        playing.cancel()
        # After a lie the scene may well not go as it was written.
        with suppress(asyncio.CancelledError, *(SpiteError, AssertionError) * replaced.is_set()):
            await playing
        for seat in hall.seats:
            assert "\x1b" not in "".join([*seat.names, seat.notices, *map("".join, seat.chat)])
            seat.session.close()
        for seat in hall.seats:
            with suppress(SpiteError, asyncio.CancelledError):  # if the scene was awaiting it
                await seat.task

    with tempfile.TemporaryDirectory() as folder:
        hall = Hall(Path(folder))
        hall.rules = small_rules(turn_limit=2)
        with (
            hall.standing_in(),
            seeded_secrets(name),
            checking_once(),
            stand_in_group(),
            mock.patch.object(Link, "send_frame", send_frame),
            mock.patch.object(Malformed, "__init__", lambda *_: refusals.append(True)),
            asyncio.Runner(loop_factory=LeapingLoop) as runner,
        ):
            runner.run(main())
            hall.seats.clear()
            gc.collect(1)  # a task that failed is logged only when it is collected
        assert not hall.logged_faults(), hall.logged_faults()[0]
    return sent, bool(refusals)
