import json
import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.bots.workshop import (  # noqa: F401
    arena,
    home,
    needs_confinement,
    plugin,
    program,
    run,
    untimed,
    wait_for,
)
from p2pspite.arena import cluster

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler's address, and its two workers."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("P2PSPITE_HOME", str(folder))
        patch.setenv("DASK_TEMPORARY_DIRECTORY", str(folder))
        patch.setenv("TMPDIR", str(folder))

        def start(role, *flags):
            module = f"distributed.cli.dask_{role}"
            command = [sys.executable, "-m", module, *LOOPBACK, "--scheduler-file", "at", *flags]
            started = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(started)
            stack.callback(started.kill)
            return started

        start("scheduler", "--port", "0")
        wait_for(lambda: (folder / "at").exists() and (folder / "at").read_text().endswith("}"))
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        yield json.loads((folder / "at").read_text())["address"], workers


def test_tuning_gives_the_same_in_two_jobs_and_on_a_cluster(dask, capsys):
    command = "bots tune search:work=1 --param work=1..2 --games 16 --seed 1 --rules quick.toml"
    here = run(capsys, command)
    assert "best after 2 trials" in here.out
    for sharing in ("--jobs 2", f"--scheduler {dask[0]}"):
        assert run(capsys, f"{command} {sharing}").out == here.out


def test_a_cluster_gets_the_plugin_survives_a_lost_worker_and_agrees(dask, capsys):
    address, workers = dask
    choose = f"""
        here = pathlib.Path({str(Path.cwd())!r})
        if not pathlib.Path(__file__).is_relative_to(here):
            while not (here / "go").exists():
                (here / f"busy-{{os.getppid()}}").touch()
                time.sleep(0.02)
        return view.legal[-_helper.STEP] if self.rng.random() < 0.1 else view.legal[0]
    """
    plugin("sent", choose, top="import _helper")
    Path("_helper.py").write_text("STEP = 1")
    flags = "sent greedy --plugins sent.py --seed 3 --games 7 --time-limit 100 --trust"
    local = arena(capsys, f"{flags} --trace local")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(arena, capsys, f"{flags} --trace remote --scheduler {address}")
        wait_for(lambda: running.done() or list(Path().glob("busy-*")))
        busy = [worker for worker in workers if Path(f"busy-{worker.pid}").exists()]
        (busy or workers)[0].kill()
        Path("go").touch()
        assert untimed(running.result()) == untimed(local)
    assert list(Path().glob("busy-*"))
    assert Path("remote").read_bytes() == Path("local").read_bytes()


def test_specs_go_to_the_cluster_with_the_data_that_they_read(dask, capsys):
    begin = "def __init__(self, rng, at): self.pick = int(open(at).read())"
    for folder, pick in (("v1", "0"), ("v2", "-1")):
        choose = "import _late; return view.legal[self.pick * _late.ONE]"
        plugin("rook", choose, methods=begin, folder=folder)
        Path(folder, "_late.py").write_text("ONE = 1")
        Path(f"{folder}.txt").write_text(pick)
    bots = ["v1/rook.py:at=v1.txt", "v2/rook.py:at=v2.txt", program("answer(message['legal'][0])")]
    command = ["arena", *bots, "--rules", "quick.toml", "--games", 3, "--seed", 1, "--json"]
    here = json.loads(run(capsys, command).out)
    there = json.loads(run(capsys, [*command, "--scheduler", dask[0]]).out)
    assert untimed(here) == untimed(there) and not any(bot["faults"] for bot in there["bots"])


def test_a_file_that_only_this_machine_has_stops_the_run(dask, capsys):
    Path("pick.txt").write_text("0")
    spec = program("answer(message['legal'][int(open('pick.txt').read())])")
    command = ["arena", spec, "random", "--rules", "quick.toml", "--scheduler", dask[0]]
    assert "On a worker, but not here" in run(capsys, command, 1).err
    assert not run(capsys, [*command[:1], f"{spec} pick.txt", *command[2:], "--games", 2]).err


def test_a_library_that_workers_lack_stops_the_run(dask, tmp_path, monkeypatch, capsys):
    (tmp_path / "only_here.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    plugin("needy", top="import only_here")
    command = f"arena needy random --plugins needy.py --games 1 --scheduler {dask[0]}"
    assert "No module named 'only_here'" in run(capsys, command, 1).err


def test_a_worker_with_other_code_is_refused(dask, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "own_digest", lambda: "another")
    command = f"arena random random --games 1 --scheduler {dask[0]}"
    assert "different p2pspite" in run(capsys, command, 1).err


def test_no_path_is_sent_to_workers(dask, monkeypatch, capsys):
    """A worker on another system could not unpickle it."""
    sent, submit = [], distributed.Client.submit

    def note(client, work, *arguments, **options):
        sent.append(pickle.dumps([each for each in arguments if not hasattr(each, "result")]))
        return submit(client, work, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "submit", note)
    arena(capsys, f"sent greedy --plugins {plugin('sent').name} --games 2 --scheduler {dask[0]}")
    assert len(sent) > 1 and all(b"sent.py" in data for data in sent)
    assert not any(type(Path()).__name__.encode() in data for data in sent)


def test_no_scheduler_is_a_clear_error(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        command = f"arena random random --scheduler 127.0.0.1:{unused.getsockname()[1]}"
        assert "No Dask scheduler answers" in run(capsys, command, 1).err


def test_no_dask_is_a_clear_error(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`dask` extra" in run(capsys, "arena random random --scheduler 127.0.0.1:0", 1).err


@needs_confinement
def test_a_contest_on_the_cluster_agrees_and_an_entry_is_sent_no_file_of_yours(dask, capsys):
    Path("secret").write_text("mine")
    choose = """
        for name in ("link", "../ann.py"):
            with contextlib.suppress(OSError):
                sys.exit(open(name).read())
        return view.legal[int(open("pick").read())]
    """
    plugin("ann", folder="in"), plugin("bot", choose, top="import contextlib", folder="in/bob")
    Path("in/bob/pick").write_text("-1")
    Path("in/bob/link").symlink_to(Path("secret").absolute())
    command = "contest in --games-per-pair 2 --seed 1 --rules quick.toml --jobs 1 --fresh --json"
    here, there = (
        json.loads(run(capsys, f"{command} {flags}").out)
        for flags in ("", f"--scheduler {dask[0]}")
    )
    assert untimed({"bots": here["entries"]}) == untimed({"bots": there["entries"]})
    assert there["confined"] and [each["faults"] for each in there["entries"]] == [0, 0]
