"""`host`, `join` and `resume`, as a script sees them."""

import socket
import subprocess
import sys

import pytest

from harness.lan.room import crashing, one_digest
from harness.players import LOOPBACK, ON_LOOPBACK, P2PSPITE, verdict_on
from p2pspite.cli import main
from p2pspite.rules import Move, load_rules
from p2pspite.session.local import new_game
from p2pspite.storage.lan_record import audit_file

UNATTENDED = ["--json", "--autoplay", "greedy"]
HOST = ["host", "--no-announce", *ON_LOOPBACK, *UNATTENDED]


def status_of(*arguments):
    try:
        return main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code


def test_the_events_of_a_game_with_plugins_in_every_kind_of_seat(room, pytestconfig):
    plugin = ["--plugins", pytestconfig.rootpath / "plugins/first.py"]
    copy = room.folder / "copy.spite"
    ann = room.start_host("ann", 3, "--bot", "first", *plugin)
    bob = room.start_guest("bob", ann.address(), "--record", copy, *plugin, bot="first")
    digest = one_digest(ann, bob)
    notes = audit_file(copy).ledger.table.history
    recorded = [(note.seat, str(note.move)) for note in notes if note.move]
    for player in (ann, bob):
        listening, full, dealt, *moves, result = player.events
        assert listening == {"event": "listening", "port": listening["port"]}
        assert full == {"event": "full"}
        assert dealt == {"event": "dealt", "seat": dealt["seat"]}
        for n, move in enumerate(moves, 1):
            text = str(Move.parse(move["move"]))
            assert move == {"event": "move", "n": n, "seat": move["seat"], "move": text}
        assert [(move["seat"], move["move"]) for move in moves] == recorded
        assert list(result) == ["event", "winner", "winners", "reason", "digest", "confirmed"]
        assert "Bot first" not in player.said
    verdict = verdict_on(copy)
    assert (verdict["valid"], verdict["finished"], verdict["digest"]) == (True, True, digest)
    assert (verdict["winner"], verdict["reason"]) == (result["winner"], result["reason"])


@pytest.mark.parametrize("preset", ["classic", "twelves"])
def test_the_other_presets_play_over_the_lan(room, preset):
    room.rules_file.write_text(f'extends = "{preset}"\nturn_limit = 12\n')
    ann = room.start_host("ann", 2)
    one_digest(ann, room.start_guest("bob", ann.address()))


def test_a_host_with_only_bots_needs_nobody(room, capsys):
    table = ["--seats", 3, "--bot", "easy", "--bot", "random", "--pace", 0]
    assert status_of(*HOST, *table, "--rules", room.rules_file) == 0
    assert '"event": "result"' in capsys.readouterr().out


def test_a_game_that_cannot_go_on_is_abandoned_with_status_1(room):
    ann = room.start_host("ann", 2, "--patience", 1)
    room.start_guest("bob", ann.address(), program=crashing("shares", "unsent"))
    assert ann.finish() == 1
    result = ann.wait_for("result")
    assert (result["winner"], result["reason"]) == (None, "abandoned")
    assert "Gave up waiting for bob" in ann.said
    verdict = verdict_on(ann.record())
    assert (verdict["valid"], verdict["finished"]) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_a_host_told_to_stop_closes_its_table(room):
    ann = room.start_host("ann", 2)
    ann.address()
    ann.process.terminate()
    assert (ann.finish(), ann.said) == (1, "")


def test_a_reader_that_goes_away_stops_the_player_with_no_traceback(room):
    command = [*P2PSPITE, *HOST, "--seats", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as ann:
        ann.stdout.close()
        said = ann.stderr.read().decode()
    assert ann.returncode == 1
    assert said.startswith("p2pspite: Cannot print events") and said.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (HOST, "Add --seats"),
        (["host", "--json", "--seats", 2], "Add --autoplay"),
        ([*HOST, "--seats", 1], "2, 3, 4, 5 or 6"),
        ([*HOST, "--seats", 6], "boxed"),
        ([*HOST, "--seats", 2, "--bot", "greedy", "--bot", "greedy"], "Raise --seats"),
        ([*HOST, "--seats", 2, "--bot", "gredy"], "Did you mean `greedy`"),
        ([*HOST, "--seats", 2, "--autoplay", "nobody"], "no bot called `nobody`"),
        ([*HOST, "--seats", 2, "--pace", "nan"], "from 0 to 30"),
        ([*HOST, "--seats", 2, "--patience", -1], "from 0 to 86400 seconds"),
        ([*HOST, "--seats", 2, "--port", 65536], "from 0 to 65535"),
        ([*HOST, "--seats", 2, "--rules", "nonsense"], "nonsense"),
        ([*HOST, "--seats", 2, "--record", "no/such/folder/x"], "Cannot write a record"),
        ([*HOST, "--seats", 2, "--interface", "eth0"], "not an address of this machine"),
        (["join", "--interface", "eth0", *UNATTENDED], "not an address of this machine"),
        (["resume", "--interface", "eth0", *UNATTENDED], "not an address of this machine"),
        (["join", LOOPBACK, *UNATTENDED], "has no port"),
        (["join", f"{LOOPBACK}:0", *UNATTENDED], "is not a port"),
        (["resume", "kitchen", *UNATTENDED], "HOST:PORT"),
        (["join", f"{LOOPBACK}:1"], "no terminal"),
    ],
)
def test_wrong_usage_has_status_2_and_says_why(room, capsys, arguments, words):
    assert status_of(*arguments) == 2
    printed = capsys.readouterr()
    assert words in printed.err and printed.out == ""


def test_failures_have_status_1_and_say_why(room, capsys):
    with socket.socket() as taken:
        taken.bind((LOOPBACK, 0))
        port = taken.getsockname()[1]
        assert status_of("join", f"{LOOPBACK}:{port}", *ON_LOOPBACK, *UNATTENDED) == 1
        assert "nothing listens on that port" in capsys.readouterr().err
        taken.listen()
        assert status_of(*HOST, "--seats", 2, "--port", port) == 1
        assert "another program is using it" in capsys.readouterr().err
    assert status_of("resume", *UNATTENDED) == 1
    assert "no unfinished game" in capsys.readouterr().err


def test_with_no_lan_game_resume_goes_back_to_the_game_against_bots(room):
    game = new_game(load_rules(), "ann", ["random"], seed=1)
    game.write(finished=False)
    command = [*P2PSPITE, "resume", "--plain"]
    done = subprocess.run(command, input="table\n", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "random" in done.stdout
