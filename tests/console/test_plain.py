"""Plain mode through pipes, which every system has."""

import re
import subprocess

from harness.players import P2PSPITE
from p2pspite.storage.local_record import read_local_record

GAME = ("play", "--plain", "--bot", "easy", "--seed", "3", "--pace", "0")
PROMPT = re.compile(r"Moves: (.*?)[,.]|as in `(store.*?)`|^(1): you|(Score:)")


def test_a_whole_game_and_its_replay(home, short_rules):
    (home / "settings.toml").write_text("auto_forced = false")
    command = [*P2PSPITE, *GAME, "--rules", short_rules]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, encoding="utf-8") as game:
        for found in filter(None, map(PROMPT.search, game.stdout)):
            print("quit" if found[4] else found[found.lastindex], file=game.stdin, flush=True)
        assert (game.wait(), game.stderr.read()) == (0, "")
    (path,) = (home / "records").glob("*.spite")
    assert read_local_record(path).game().result

    keys = "next\nend\nback\ntable\n"
    done = subprocess.run(
        [*P2PSPITE, "replay", "--plain", path], input=keys, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0
    assert re.search(r"(?s)Move 1 of.*the whole stack is played.*p2 greedy: UP", done.stdout)


def test_the_end_of_the_input_keeps_the_game():
    for words in ("Your turn", "Your game goes on"):
        command = GAME if words == "Your turn" else GAME[:2]
        done = subprocess.run([*P2PSPITE, *command], input="", capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert words in done.stdout
