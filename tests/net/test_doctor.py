"""The `tables` and `doctor` commands, run as a player runs them."""

import json
import os
import subprocess
import sys

import pytest

from harness.net.lan_peer import Peer, firewall
from p2pspite.cli import main
from p2pspite.net.doctor import general_advice


@pytest.fixture
def start(tmp_path):
    """Starts a command on a host. Calling the result gives its exit status and output."""

    def begin(lan, host, *arguments, home=tmp_path):
        process = lan.popen(
            host,
            [sys.executable, "-m", "p2pspite", *arguments],
            env=os.environ | {"P2PSPITE_HOME": str(home)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

        def finish():
            output = " ".join(process.communicate()[0].split())
            assert "Traceback" not in output
            return process.returncode, output

        return finish

    return begin


def test_open_tables_are_listed_and_pass_the_doctor(make_lan, start):
    lan = make_lan(2)
    port = Peer(lan, 0).host(table="Den", locked=True)["port"]
    address = f"{lan.address(0)}:{port}"
    as_json = start(lan, 1, "tables", "--json", "--wait", "3")
    as_text = start(lan, 1, "tables", "--interface", lan.address(1), "--wait", "3")
    doctor = start(lan, 1, "doctor", address)

    (table,) = json.loads(as_json()[1])
    expected = {
        "table": "Den",
        "address": address,
        "seats": 4,
        "taken": 1,
        "playing": False,
        "rules": "boxed",
    }
    assert table == expected | {"locked": True, "fingerprint": table["fingerprint"]}
    assert f"Den 1 of 4 boxed {address} {table['fingerprint']} needs a code" in as_text()[1]
    status, output = doctor()
    assert (status, output.count(f"answers at {address}")) == (0, 2)
    assert "firewall" not in output


def test_the_doctor_names_each_fault(make_lan, start, tmp_path):
    lan = make_lan(6)
    walled, newer, holder = Peer(lan, 0), Peer(lan, 1), Peer(lan, 2)
    port = walled.host(table="Walled")["port"]
    newer.host(table="Newer", version=4)
    holder.hold_mdns_port()
    firewall(lan, 0, f"tcp dport {port}")
    firewall(lan, 3, "udp dport 5353")
    lan.run(4, ["ip", "link", "delete", "eth0"])
    (tmp_path / "file").touch()
    tables = start(lan, 2, "tables", "--wait", "0")
    runs = [
        (
            start(lan, 5, "doctor", "--wait", "2"),
            ["FAULT Advertised table 'Walled'", "(no answer)", "You must upgrade", "hotspot"],
        ),
        (start(lan, 2, "doctor"), ["FAULT mDNS: Another program keeps UDP port 5353"]),
        (start(lan, 3, "doctor", "--wait", "1"), ["FAULT Multicast", "ok Listening"]),
        (
            start(lan, 4, "doctor", "--wait", "1", home=tmp_path / "file"),
            ["FAULT Network", "FAULT Data folder"],
        ),
    ]
    for finish, phrases in runs:
        status, output = finish()
        assert status == 1
        assert [phrase for phrase in phrases if phrase not in output] == [], output
    status, output = tables()
    assert "5353" in output
    assert "No open tables" in output


@pytest.mark.parametrize(
    ("platform", "word"), [("win32", "Private"), ("darwin", "Local Network"), ("linux", "ufw")]
)
def test_firewall_advice_fits_the_system(platform, word):
    assert word in general_advice(platform)[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["doctor", "Kitchen"], "HOST:PORT"),
        (["doctor", "--interface", "203.0.113.9"], "not an address of this machine"),
        (["tables", "--interface", "wifi"], "not an address of this machine"),
    ],
)
def test_wrong_usage_is_refused_before_any_search(arguments, words, capsys):
    assert main(arguments) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("wait", ["-1", "nan", "inf", "soon"])
def test_a_wait_must_be_a_sensible_number(wait, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["tables", f"--wait={wait}"])
    assert "number of seconds" in capsys.readouterr().err
