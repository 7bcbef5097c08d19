"""What the server refuses, and what a secret is worth."""

import http.client
import json
import os
import socket
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from harness.web.client import CONTROLS, Client, blocks_in, hosting, seated, socket_to
from p2pspite.lan.chat import CHAT_BURST
from p2pspite.web.assets import assets
from p2pspite.web.conversation import UNKNOWN
from p2pspite.web.site import BYTE_BURST, MAX_STRANGERS_AT_AN_ADDRESS
from p2pspite.web.visitor import MAX_TABS


def get(url, path="/", **headers):
    connection = http.client.HTTPConnection(url.split("/")[2], timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.headers, response.read()


def test_it_serves_only_its_own_files_and_only_to_its_own_page(serve):
    web, url = serve()
    status, headers, body = get(url)
    assert status == 200 and b"main.js" in body
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    for path in ("/../site.py", "/%2e%2e/site.py", "/static/main.js", "//main.js", "/page.d.ts"):
        assert get(url, path)[0] == 404
    assert get(url, Host="rebound.example")[0] == get(url, Origin="http://other.example")[0] == 403
    for origin in (None, "http://other.example", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            socket_to(url, origin=origin)
    web.process.terminate()
    assert os.name == "nt" or (web.finish(), web.said) == (0, "")


def test_a_file_comes_over_http_and_a_page_over_the_socket(site):
    url = site()
    assert get(url, "/main.js")[::2] == (200, assets()["/main.js"][1])
    assert (get(url, "/other.js")[0], get(url, Host="rebound.example")[0]) == (404, 403)
    assert Client(url[:-1]).farewell() == UNKNOWN
    assert "Host a table" in Client(url).text


def test_a_large_cookie_does_no_harm_and_head_gets_no_body(site):
    url = site()
    assert get(url, Cookie=f"other={'x' * 20_000}")[0] == 200
    host, port = (address := url.split("/")[2]).split(":")
    with socket.create_connection((host, int(port)), 60) as link:
        link.sendall(f"HEAD / HTTP/1.1\r\nHost: {address}\r\n\r\n".encode())
        assert link.makefile("rb").read().endswith(b"\r\n\r\n")


def test_the_page_names_no_outside_address_and_makes_no_markup():
    for path, (_, body) in assets().items():
        text = body.decode().replace("http://www.w3.org/2000/svg", "")
        assert not any(word in text for word in ("http:", "https:", "innerHTML", "eval(")), path


def test_nothing_comes_without_the_secret_and_rubbish_closes_the_socket(serve):
    web, url = serve()
    stranger = Client(url[:-1])
    assert stranger.farewell() == UNKNOWN and not stranger.pages
    for rubbish in (
        b"[]",
        b"{",
        b"\xff",
        b'{"do": 1}',
        b'{"do": "\\ud800"}',
        b"[" * 2000,
        b'{"x": 1}',
    ):
        (owner := Client(url)).link.say(rubbish)
        assert "unreadable" in owner.farewell()
        with socket_to(url) as link, pytest.raises(ConnectionClosed):
            link.send(rubbish)
            link.recv(60)
        assert link.close_code == UNKNOWN
    owner = Client(url)
    owner.send("Your name TEXT", "x" * 3000)
    assert owner.farewell() == 1009 and not web.said


def test_idle_connections_cannot_keep_the_owner_out(site):
    url = site()
    port = int(url.split("/")[2].partition(":")[2])
    idle = [
        socket.create_connection(("127.0.0.1", port), 60)
        for _ in range(MAX_STRANGERS_AT_AN_ADDRESS + 5)
    ]
    tabs = [Client(url) for _ in range(MAX_TABS + 1)]
    assert "open in other tabs" in tabs[0].farewell() and "Host a table" in tabs[-1].text
    for each in idle:
        each.close()


def test_it_listens_for_guests_only_with_lan_and_only_once_one_is_invited(serve):
    psutil = pytest.importorskip("psutil", reason="it is not installed on Windows")

    def ports(web):
        found = psutil.Process(web.process.pid).net_connections("tcp")
        return {each.laddr.port for each in found if each.status == "LISTEN"}

    closed = Client(serve(name="cy")[1]).do("Open the table")
    closed.wait_for("p2pspite web --lan")
    closed.do("Menu").until(lambda: "sheet" in closed.page)
    assert "Invite a guest" not in closed.text
    web, url = serve("--lan")
    owner = Client(url).do("Open the table")
    owner.wait_for("p2pspite join")
    before = ports(web)
    link = owner.do("Invite a guest").copyable("Link")
    assert [f":{port}/" in link for port in ports(web) - before] == [True]


def test_a_guest_can_do_nothing_of_the_owners(serve, room):
    web, url = serve("--lan")
    owner = Client(url).do("Code, to keep strangers out", "figtree")
    guest = seated(owner.do("Open the table").do("Invite a guest"), "Ann")
    command = f"cmd:touch {room.folder / 'reached'}"
    owners = {each["id"] for kind in CONTROLS for each in blocks_in(owner.page, kind)}
    assert {"add BOT", "add greedy", "rules NAME", "save NAME", "deal", "remove Ann"} <= owners
    for name in owners - {"say TEXT", "menu"} | {"invite"}:
        guest.send(name, "greedy")
    owner.send("add BOT", command)
    guest.do("Chat", "<b>\x1b[2Jdone")
    owner.wait_for("<b>[2Jdone")
    assert "Deal" in owner.text and "Remove greedy" not in owner.text
    assert not (room.folder / "reached").exists() and not (web.home / "rules").exists()
    assert "figtree" in owner.text and "figtree" not in json.dumps(guest.pages)


def test_a_flood_of_pings_is_cut_off(serve):
    _, url = serve()
    flooder = Client(url)
    with suppress(OSError):
        flooder.link.socket.socket.sendall(b"\x89\x80\0\0\0\0" * BYTE_BURST)
    assert flooder.farewell() == 1006 and "Host a table" in Client(url).text


def test_an_act_that_is_sent_again_is_done_once(site):
    owner = Client(site()).do("Open the table")
    owner.wait_for("Add a bot")
    for bot, act in (("greedy", "a"), ("greedy", "a"), ("casual", "b")):
        owner.send("add BOT", bot, id=act)
    owner.wait_for("Remove casual")
    assert "Remove greedy" in owner.text and "greedy#2" not in owner.text


def test_an_act_that_is_sent_again_is_done_only_at_the_moment_that_it_was_meant_for(site):
    owner = Client(site()).do("Open the table").do("Add a bot", "greedy")
    owner.wait_for("Remove greedy")
    in_the_lobby = owner.page["moment"]
    owner.do("Stack", "20").wait_for("Stack: 20")
    owner.send("deal", id="a", moment=in_the_lobby)
    owner.until(lambda: "table" in owner.page and owner.page["moment"] != in_the_lobby)
    owner.send("menu", id="b", moment=in_the_lobby)
    owner.wait_for("Your tap was not made")
    assert "sheet" not in owner.page


def test_a_blank_name_and_a_flood_of_chat_are_refused(site):
    owner = hosting(site("--lan"))
    guest = Client(owner.copyable("Link")).do("Your name", " " * 160 + "x")
    guest.wait_for("type something first")
    guest.do("Your name", "Ann").wait_for("Ann, on bob's machine")
    for _ in range(CHAT_BURST + 5):
        guest.send("say TEXT", "again")
    guest.wait_for("Wait a second between lines")
