"""Six phones and a lender on a LAN of namespaces, through three games and every mishap."""

import shlex
import subprocess
import sys
from functools import partial

import pytest

from harness.net import recorder
from harness.players import Player
from harness.web.browsing import Device, launching
from harness.web.tapping import latest

LAPTOP, WIFI = 0, 1
NAMES = [f"{name}-the-guest" for name in ("Ann", "Bea", "Cy", "Di", "Eve", "Fay")]
# A VPN that has the default route, and that no phone is on.
VPN = """link add wg0 type veth peer name far
address add 10.8.0.2/24 dev wg0
link set wg0 up
link set far up
route add default dev wg0"""


def seat_of(device):
    table = latest(device).get("table", {})
    return table["seats"][-1]["name"] if table.get("hasHand") else None


def click(device, label):
    device.button(label).evaluate_all("(all) => all[0]?.click()")


def play_out(owner, phones):
    """Gives the guests who played. Each hands their seat to a bot."""

    def step():
        for device in (owner, *phones):
            page = latest(device)
            if seat_of(device) and "playing for you" not in page["status"]["text"]:
                click(device, "Let a bot play" if "sheet" in page else "Menu")
        return "result" in latest(owner).get("table", {})

    owner.until(lambda: seat_of(owner) and "result" not in latest(owner)["table"])
    players = {each["name"] for each in latest(owner)["table"]["seats"]}
    owner.until(step)
    return players


@pytest.mark.timeout(600)
def test_six_phones_play_three_games_and_every_seat_comes_back(room, make_lan):
    lan, wire, said = make_lan(2), room.folder / "wire", []
    lan.run(LAPTOP, ["ip", "-batch", "-"], VPN)
    listener = lan.popen(
        WIFI, [sys.executable, recorder.__file__, "eth0", wire], stdout=subprocess.PIPE
    )
    listener.stdout.readline()
    room.home.mkdir(exist_ok=True)
    (room.home / "settings.toml").write_text('nickname = "Lender-of-seats"\npace = 0\n')

    def start():
        web = Player(
            room.home, ["web", "--lan", "--no-open"], bot=None, popen=partial(lan.popen, LAPTOP)
        )
        return room.processes.enter_context(web), web.wait_for("serving")["url"]

    def restart(web):
        web.kill()
        heard = {device: len(device.frames) for device in (owner, *phones)}
        web, again = start()
        assert again == url
        for device, count in heard.items():
            device.until(lambda d=device, n=count: any('{"secret' in f for f in d.frames[n:]))
        return web

    def on(host, path):
        script = room.folder / f"chromium-{host}"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(lan.command(host, [path]))} "$@"\n')
        script.chmod(0o700)
        return script

    with launching() as launch:
        web, url = start()
        owner, on_the_wifi = Device(launch(partial(on, LAPTOP)), url), launch(partial(on, WIFI))
        owner.enter("Name", "Kitchen")  # mDNS lists it, and by default it has its host's name
        owner.press("Open the table")
        owner.button("Invite a guest").wait_for()  # the first screen has house rules too
        owner.unfold("House rules")
        owner.choose("Stack", "3")
        owner.press("Invite a guest")
        code = owner.link()
        assert code.startswith(f"http://{lan.address(LAPTOP)}:7748/#")
        phones = [Device(on_the_wifi, "about:blank") for _ in NAMES]
        for phone in phones:
            # What a browser sends is masked on the wire, though not from one who records it.
            phone.page.on("websocket", lambda ws: ws.on("framesent", lambda f: said.append(f)))
            phone.page.evaluate("(link) => { location = link }", code)
        for phone, name in zip(phones, NAMES, strict=True):
            phone.sit(name)
        phones[-1].wait_for("You are number 2 in line")
        owner.press("Deal")
        ann, bea, *_ = phones
        bea.until(lambda: seat_of(ann) and seat_of(bea))
        assert not bea.page.evaluate("navigator.wakeLock")
        bea.page.wait_for_function("() => document.querySelector('video')?.paused === false")

        ann.page.close()
        ann.open_tab(code)
        ann.page.locator(".own .who", has_text=NAMES[0]).wait_for()
        bea.page.evaluate("localStorage.clear()")
        bea.page.reload()
        bea.press(f"I am {NAMES[1]}")
        owner.press("Allow")
        bea.page.locator(".own .who", has_text=NAMES[1]).wait_for()

        web = restart(web)
        owner.until(lambda: [seat_of(phone) for phone in phones] == [*NAMES[:4], None, None])
        games = [play_out(owner, phones)]
        score = owner.page.locator("aside table").text_content()
        restart(web)
        # Killed before its journal was closed, it comes back to the result.
        scores = owner.page.locator("main table")
        owner.until(lambda: click(owner, "Rematch") or scores.count())
        assert scores.text_content() == score
        for _ in range(2):
            owner.until(lambda: click(owner, "Deal") or "table" in latest(owner))
            games.append(play_out(owner, phones))
            owner.until(lambda: click(owner, "Rematch") or "table" not in latest(owner))
        for name, phone in zip(NAMES, phones, strict=True):
            assert sum(name in players for players in games) == 2 and not phone.faults
        secrets = [phone.page.evaluate("localStorage.getItem('p2pspite seat')") for phone in phones]

    recording = wire.read_bytes() + b"".join(said)
    assert b"GET /socket" in recording and len(recording) > 2_000_000 and said
    for private in (
        *NAMES,
        "Lender-of",
        '"face":',
        '"hand":',
        '"do":',
        code.partition("#")[2],
        *secrets,
    ):
        assert private.encode() not in recording
