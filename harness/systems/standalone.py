"""What the standalone program must do, on any system."""

import json
import os
import subprocess
from functools import partial

from harness.players import ON_LOOPBACK, Player


def run(program, folder, *words, status=0):
    env = os.environ | {"P2PSPITE_HOME": str(folder / "home")}
    options = {"cwd": folder, "env": env, "input": "", "encoding": "utf-8"}
    done = subprocess.run([*program, *words], capture_output=True, **options)
    assert status is None or (done.returncode, done.stderr) == (status, ""), done.stderr
    return done.stdout + done.stderr


def check_plugins_and_the_arena(program, folder):
    run(program, folder, "bots", "new", "mine")
    match = ["arena", "mine", "planner", "--plugins", "mine", "--games", "8", "--seed", "1"]
    one, two = (json.loads(run(program, folder, *match, "--json", "--jobs", n)) for n in "12")
    assert [(bot["wins"], bot["faults"]) for bot in two["bots"]] == [
        (bot["wins"], 0) for bot in one["bots"]
    ]
    assert two["decisions"] == one["decisions"] > 0
    (folder / "needy.py").write_text("import numpy\n")
    assert "use an installed p2pspite" in " ".join(
        run(program, folder, "bots", "--plugins", "needy.py", status=None).split()
    )


def check_a_game_found_by_mdns(program, folder):
    """The program must start in a network namespace. The guest is the plugin from above."""
    (folder / "quick.toml").write_text("stack_size = 2\n")
    start = partial(Player, program=program, popen=partial(subprocess.Popen, cwd=folder))
    table = ["--seats", 2, "--pace", 0, "--rules", "quick.toml", *ON_LOOPBACK]
    with start(folder / "host", ["host", *table]) as host:
        host.wait_for("listening")
        joining = ["join", "--plugins", "mine", *ON_LOOPBACK]
        with start(folder / "guest", joining, bot="mine") as guest:
            assert (guest.finish(), host.finish()) == (0, 0), guest.said + host.said
    record = guest.record().relative_to(folder)
    verdict = json.loads(run(program, folder, "verify", "--json", record))
    assert verdict["confirmed"] and verdict["digest"] == host.wait_for("result")["digest"]
