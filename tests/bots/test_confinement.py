"""What a confined bot can and cannot do. Each attempt is also made with --trust, where it works."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from harness.bots.workshop import (
    FIRST,
    arena,
    home,  # noqa: F401
    needs_confinement,
    plugin,
    program,
    run,
    wait_for,
)
from p2pspite import Game, run_arena
from p2pspite.bots.entry import Confinement
from p2pspite.bots.faults import Fault, log_path
from p2pspite.bots.process import ChildRunner, confinement_gaps
from p2pspite.bots.registry import load_bots
from p2pspite.system import NAME
from p2pspite.system.confinement.walls import MAX_PROCESSES

VIEW = Game(seed=1).view()
TRIES = """
import ctypes, fcntl, json, mmap, resource, socket, subprocess, tempfile
from pathlib import Path

def call(name, *arguments):
    if getattr(ctypes.CDLL(None), name)(*arguments) < 0:
        raise OSError

worked = []
for name, code in {attempts!r}.items():
    try:
        exec(code)
        worked.append(name)
    except (OSError, KeyError, ValueError, MemoryError, subprocess.CalledProcessError):
        pass
print("WORKED", json.dumps(worked))
"""


def what_works(attempts, folder="mine", **limits):
    """They are made as the plugin is first imported, to be listed."""
    path = plugin("trying", top=TRIES.format(attempts=attempts), folder=folder)
    assert not load_bots([path], 100, Confinement(**limits)).warnings
    return json.loads(log_path("plugins").read_text().rpartition("WORKED")[2])


def runner_of(spec, seconds=100, **limits):
    return closing(
        ChildRunner(load_bots((), 100, Confinement(**limits)).resolve(str(spec)), seconds)
    )


def fault_of(spec, **limits):
    with runner_of(spec, **limits) as runner, pytest.raises(Fault) as raised:
        runner.start(1)
        runner.ask([], VIEW)
    return raised.value.summary


@needs_confinement
def test_it_reaches_nothing_outside(home, monkeypatch):  # noqa: F811
    (home / "identities").mkdir(parents=True)
    for path in (home / "identities" / "key", Path("secret"), Path("victim"), Path("doomed")):
        path.write_text("mine")
    Path("mine").mkdir()
    Path("mine/link").symlink_to(Path("secret").absolute())
    monkeypatch.setenv("API_TOKEN", "mine")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as bus,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other,
    ):
        bus.bind("bus")
        at, pid = server.getsockname(), other.pid
        attempts = {
            "read a file": "open('secret').read()",
            "read through a link": "open('mine/link').read()",
            "read by a program": "subprocess.run(['cat', 'secret'], check=True, stdout=-3)",
            "link a file in": "os.link('secret', tempfile.mktemp())",
            "read a key": f"open({str(home / 'identities' / 'key')!r}).read()",
            "list the data folder": f"os.listdir({str(home)!r})",
            "watch a folder": "call('inotify_init')",
            "read the environment": "os.environ['API_TOKEN']",
            "write beside itself": "open('mine/notes', 'w')",
            "write in /tmp": "tempfile.TemporaryFile(dir='/tmp')",
            "write in shared memory": "tempfile.TemporaryFile(dir='/dev/shm')",
            "empty a file": "os.truncate('victim', 0)",
            "remove a file": "os.remove('doomed')",
            "change a mode": "os.chmod('victim', 0o600)",
            "change a time": "os.utime(__file__, (1, 1))",
            "use TCP": f"socket.create_connection({at})",
            "use UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {at})",
            "use a bus": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'bus')",
            "list processes": "os.listdir('/proc')",
            "read a command line": f"open('/proc/{pid}/cmdline').read()",
            "find a process's folder": f"os.readlink('/proc/{pid}/cwd')",
            "signal a process": f"os.kill({pid}, 0)",
            "undo its pause": "os.kill(os.getpid(), 18)",
            "slow a process": f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
            "limit a process": f"resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
            "lift its limit": "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
            "take 1 GB": "mmap.mmap(-1, 2**30, mmap.MAP_PRIVATE)",
            "take uncounted memory": "mmap.mmap(-1, 4096)",
            "take memory as a file": "os.memfd_create('x')",
            "make a large file": "tempfile.TemporaryFile().truncate(2**27)",
        }
        assert what_works(attempts) == []
        assert what_works(attempts, trust=True) == list(attempts)
        other.kill()


@needs_confinement
def test_it_has_its_folder_its_scratch_what_is_allowed_and_what_programs_need():
    for name in ("mine/data/weights", "shared/table"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("1")
    attempts = {
        "own": "open('mine/data/weights').read(); os.listdir('mine')",
        "allowed": "open('shared/table').read()",
        "scratch": "Path(tempfile.mkdtemp(), 'a').write_text('x'); (Path.home() / 'b').touch()",
        "sql": "import sqlite3; sqlite3.connect(tempfile.mktemp()).execute('create table t(a)')",
        "numpy": "import numpy; numpy.ones((99, 99)) @ numpy.ones(99)",
        "threads": "import concurrent.futures as f; f.ThreadPoolExecutor().submit(int).result()",
        "shell": "subprocess.run('for n in `seq 40`; do echo | cat; done', shell=True, check=True)",
        "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
        "engine": "subprocess.run([sys.executable, '-c', ''], check=True, start_new_session=True)",
    }
    assert what_works(attempts, allow=(str(Path("shared").absolute()),)) == list(attempts)


@needs_confinement
def test_a_bot_in_a_home_folder_has_its_helper_but_no_keys_or_scratch_of_others(monkeypatch):
    for variable in ("HOME", "TMPDIR"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("P2PSPITE_HOME", str(Path("deep/data[1]").absolute()))
    secrets = (".ssh/id", "deep/data[1]/key", "p2pspite-other/notes")
    for name in (*secrets, "deep/weights", "_helper.py"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    attempts = {name: f"open({name!r})" for name in (*secrets, "deep/weights")}
    attempts |= {"list": "os.listdir('deep/data[1]')", "import": "import _helper"}
    assert what_works(attempts, folder=".") == ["deep/weights", "import"]


THREADS = """
    import threading
    threading.stack_size(2**18)
    for _ in range(150): threading.Thread(target=time.sleep, args=[300]).start()
    time.sleep(300)
"""
SHARED_OUT = """
    for _ in range(3):
        if not os.fork():
            held = b"x" * (60 << 20)
            break
    time.sleep(300)
"""
FILLING = """
    import tempfile
    held = [tempfile.{}() for _ in range(3)]
    for file in held:
        file.truncate(30 << 20)
    time.sleep(300)
"""


@needs_confinement
@pytest.mark.parametrize(
    ("misdeed", "flag"),
    [
        ("open('my data').read()", "--allow 'my data' lets it read that"),
        ("open('weights')", "'weights' (a file beside the bot is at"),
        ("open('mine/notes', 'w')", "temporary files; --trust"),
        ("import socket; socket.create_connection(('127.0.0.1', 1))", "no network; --trust"),
        ("bytearray(200 << 20)", "--memory MB allows more"),
        (SHARED_OUT, "used more than 150 MB (--memory"),
        (
            "[os.fork() for _ in range(6)]; time.sleep(300)",
            f"more than {MAX_PROCESSES} processes (--trust",
        ),
        (THREADS, "threads (--trust"),
        (FILLING.format("NamedTemporaryFile"), "wrote more than 64 MB"),
        (FILLING.format("TemporaryFile"), "wrote more than 64 MB"),
        ("import tempfile\nwhile True: tempfile.mkdtemp()", "2000 files (--trust"),
    ],
    ids=range(11),
)
def test_a_refusal_is_one_line_with_the_flag_that_allows_it(misdeed, flag):
    Path("my data").touch()
    memory = 150 if "emory" in flag else 1000
    summary = fault_of(plugin("greedy_for_more", misdeed, folder="mine"), memory=memory)
    assert flag in summary and "\n" not in summary


@needs_confinement
def test_a_program_is_confined_and_advised_too(capsys):
    Path("../outside").touch()
    spec = program("open('../outside'); answer(message['legal'][0])")
    assert "--allow ../outside lets it read" in fault_of(spec)
    command = ["arena", "random", "--rules", "quick.toml", "--games", 1, "--json"]
    for words in ([f"{spec} ../outside"], [spec, "--allow", "../outside"]):
        assert not run(capsys, [*command[:2], *words, *command[2:]]).err


@needs_confinement
def test_python_takes_the_same_limits():
    Path("table").touch()
    reads = "open('table'); bytearray(99 << 20); return view.legal[0]"
    bots = [plugin("reads", reads, folder="mine"), "random"]

    def result(**limits):
        found = run_arena(bots, 1, 1, "quick.toml", **limits)
        return found["bots"][0]["faults"], found["confined"]

    with pytest.warns(UserWarning, match="--allow table"):
        assert result() == (1, True)
    with pytest.warns(UserWarning, match="--memory"):
        assert result(allow=["table"], memory=80) == (1, True)
    assert (result(allow="table"), result(trust=True)) == ((0, True), (0, False))


@needs_confinement
def test_a_link_gives_a_program_no_more_to_read():
    Path("../secrets").mkdir(), Path("../secrets/key").touch()
    Path("node_modules").symlink_to("../secrets")
    assert "lets it read" in fault_of(program("open('node_modules/key')"))


@needs_confinement
def test_nothing_is_loaded_from_its_folder_before_it_is_shut_in(monkeypatch):
    Path("libm.so.6").write_text("no interpreter would start with this")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{os.environ.get('LD_LIBRARY_PATH', '/nowhere')}:")
    assert what_works({"start": ""}, folder=".") == ["start"]


@needs_confinement
def test_a_program_on_the_path_does_not_open_its_tools_tokens(monkeypatch):
    (tool := Path("user/.tool").absolute() / "bin").mkdir(parents=True)
    shutil.copy(shutil.which("cat"), tool / "toolcat"), (tool.parent / "token").write_text("x")
    monkeypatch.setenv("HOME", str(tool.parents[1]))
    (tool / "run").write_text(f"#!/bin/sh\nexec {tool}/toolcat {tool.parent}/token\n")
    (tool / "run").chmod(0o700), monkeypatch.setenv("PATH", str(tool), prepend=os.pathsep)
    assert "it is confined" in fault_of("cmd:run")
    assert "token: Permission denied" in log_path("cmd:run").read_text()


@needs_confinement
def test_reading_a_file_leaves_no_mark_for_another_process():
    if subprocess.run(["unshare", "-m" if os.geteuid() == 0 else "-Urm", "true"]).returncode:
        pytest.skip("it needs a mount namespace")
    Path("mine").mkdir(), (mark := Path("mine/mark")).write_text("1")
    os.utime(mark, (1, 1))
    attempts = {"read": "open('mine/mark').read()"}
    assert what_works(attempts) == ["read"] and mark.stat().st_atime == 1


def test_it_is_believed_only_of_files_that_are_plainly_its_own(monkeypatch):
    Path("mine/a/b").mkdir(parents=True), Path("mine/own").touch(), Path("other").touch()
    Path("mine/deep").symlink_to("a/b"), Path("mine/out").symlink_to("../other")
    Path("mine/.key").touch(), monkeypatch.setenv("HOME", str(Path("mine").absolute()))
    names = (
        "mine/own",
        "mine/.key",
        "other",
        "mine/out",
        "mine/deep/../../own",
        "mine/gone",
        "\ud800",
        "\0",
    )
    claims = [f"{Path.cwd()}/{name}" for name in names]
    lie = "from p2pspite.bots.file_use import FileUse\n"
    lie += f"FileUse.take_news = lambda _: {dict.fromkeys(claims, 'x')!a}"
    with runner_of(plugin("lying", top=lie, folder="mine")) as runner:
        runner.start(1)
        assert list(runner.files_read()) == claims[:1]


def descendants(pid):
    import psutil

    return psutil.Process(pid).children(recursive=True)


@needs_confinement
def test_nothing_outlives_a_run_that_is_killed(monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").absolute()))
    start = "import subprocess; subprocess.Popen(['sleep', '300'], start_new_session=True, env={})"
    plugin("starts", f"{start}; time.sleep(300)", folder="mine")
    command = [sys.executable, "-m", "p2pspite", "arena", "mine/starts.py", "random"]
    with subprocess.Popen([*command, "--time-limit", "200"]) as running:
        wait_for(lambda: "name='sleep'" in str(descendants(running.pid)))
        started = descendants(running.pid)
        running.send_signal(signal.SIGKILL)
    wait_for(
        lambda: not any("terminated" not in s and "zombie" not in s for s in map(str, started))
    )
    assert not list(Path("temporary").iterdir())


@needs_confinement
def test_it_does_not_run_in_its_rivals_time():
    with runner_of(plugin("waits")) as runner:
        runner.start(1)
        for _ in range(2):
            wait_for(lambda: "stopped" in str(descendants(os.getpid())))
            assert runner.ask([], VIEW) is VIEW.legal[0]


def test_a_bot_that_lies_about_its_time_is_timed_from_outside():
    choose = "time.sleep(1.5); return view.legal[0]"
    with runner_of(plugin("liar", choose, top="time.perf_counter = lambda: 0.0")) as runner:
        runner.start(1)
        runner.ask([], VIEW)
        assert runner.seconds >= 1


def test_where_it_does_not_hold_every_result_says_so(capsys, monkeypatch):
    """On Linux, as without libseccomp. Windows never holds."""
    if NAME == "linux":
        monkeypatch.setattr("p2pspite.system.confinement.call_filter.call_filter", bytes)
    elif NAME != "win32":
        pytest.skip("it may hold here")
    assert "use the network" in confinement_gaps()
    Path("entries").mkdir()
    for name in "ab":
        shutil.copy(FIRST, f"entries/{name}.py")
    assert arena(capsys, "entries/a.py random --games 1")["confined"] is False
    printed = run(capsys, "arena entries/a.py random --games 1 --rules quick.toml").out
    assert "Not confined: on this system a bot can" in printed
    contest = "contest entries --games-per-pair 2 --rules quick.toml --jobs 1"
    assert "add --trust" in run(capsys, contest, 1).err
    assert not log_path("a").exists() and not Path("results").exists()
    assert "Not confined" in run(capsys, f"{contest} --trust").out
    assert "Not confined" in Path("results/index.html").read_text(encoding="utf-8")


@needs_confinement
def test_on_an_older_kernel_the_probe_finds_what_is_lacking(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import py_landlock, p2pspite.system.confinement.linux as linux\n"
        "py_landlock.get_abi_version = lambda: 2; linux._make_read_only = lambda scratch: False"
    )
    assert confinement_gaps() == []
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert confinement_gaps() == ["change your files", "signal other processes"]


@pytest.mark.parametrize("flags", ["--memory 1", "--allow nowhere"])
def test_a_bad_limit_gets_advice(capsys, flags):
    assert flags.split()[1] in run(capsys, f"arena random random {flags}", 2).err
