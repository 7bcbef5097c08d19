"""The real program, through a pseudo-terminal."""

import re
import signal
import subprocess
import sys

import pytest

from harness.console.terminal import (
    CTRL_C,
    DOWN,
    END,
    ENTER,
    ESCAPE,
    HOME,
    LEFT,
    PATIENCE,
    RIGHT,
    TAB,
    Terminal,
)
from p2pspite.review.replay import replay_local_record
from p2pspite.session.tutorial import LESSONS
from p2pspite.storage.local_record import read_local_record

# A forced 1, and then 4 5 7 10 are left, with nothing to play.
GAME = ("play", "--bot", "easy", "--seed", "3")
SETTLED = "nothing fits"


def recorded(home):
    (path,) = (home / "records").iterdir()
    return read_local_record(path)


def quit_game(terminal):
    terminal.press(CTRL_C)
    terminal.wait_for("Quit for now?")
    terminal.press("y")
    assert terminal.exit_status() == 0


def play_by_typing(terminal):
    """Type the first move that `moves` lists. Give False once the game is over."""
    if terminal.match("Your turn[:.]|Score:")[0] == "Score:":
        return False
    terminal.type("moves")
    terminal.wait_for("Your moves")
    move = terminal.lines[1].split(",")[0].strip()
    terminal.press("x", "\x7f")
    terminal.wait_while("Your moves")
    before = terminal.lines[1:16]
    terminal.type(move if not move.startswith("None") else "help")
    terminal.until(lambda: terminal.lines[1:16] != before, f"{move} made")
    if "Help" in terminal.lines[0]:
        terminal.press(ENTER)
        terminal.wait_while("Esc closes")
    return True


def test_a_whole_game_by_typing_then_a_rematch_and_its_replay(home, short_rules):
    (home / "settings.toml").write_text("auto_forced = false\npace = 0\n")
    with Terminal(home, *GAME, "--rules", short_rules) as terminal:
        while play_by_typing(terminal):
            pass
        terminal.wait_for("the whole stack is played")
        score = terminal.match(r"Score: (\w+) 1, \w+ 0")
        assert b"\x07" in terminal.output
        terminal.wait_for("Enter: rematch")
        record = recorded(home)
        assert score[1] == record.names[record.game().result.winner]
        terminal.press(ENTER)
        terminal.wait_for("Your turn")
        assert "1 win" in terminal.text
        quit_game(terminal)

    last = len(replay_local_record(record).frames) - 1
    with Terminal(home, "replay") as terminal:
        terminal.wait_for(" won: Ann and greedy")
        terminal.click(*terminal.find(" won: Ann and greedy"))
        terminal.wait_for(f"Move 0 of {last}")
        assert "░" not in terminal.text
        deal = terminal.text
        terminal.press(RIGHT, RIGHT, RIGHT, LEFT)
        terminal.wait_for("Move 2 of")
        terminal.press(END)
        terminal.wait_for("the whole stack is played")
        terminal.type("5")
        terminal.wait_for("Move 5 of")
        terminal.press(HOME, DOWN)
        terminal.wait_for("turn 2")
        terminal.press(HOME)
        terminal.until(lambda: terminal.text == deal)


def by_letters(terminal):
    terminal.press("f", "2")


def by_arrows(terminal):
    terminal.press(LEFT, ENTER, DOWN, ENTER)


def by_mouse(terminal):
    terminal.click(*terminal.find(" 7 ", last=True))
    terminal.wait_for("Your 7:")
    terminal.click(*terminal.find("╭s2", last=True))


def by_completion(terminal):
    terminal.press("store 7", TAB, TAB)
    terminal.wait_for("> store 7 s2")
    terminal.press(ENTER)


@pytest.mark.parametrize("move", [by_letters, by_arrows, by_mouse, by_completion])
def test_each_way_to_move(home, move):
    with Terminal(home, *GAME, "--pace", "30") as terminal:
        terminal.wait_for(SETTLED)
        move(terminal)
        terminal.wait_for("You store a 7")
        terminal.wait_for(". skips to your turn")


def test_a_game_survives_quitting(home):
    with Terminal(home, *GAME, "--pace", "0") as terminal:
        terminal.wait_for(SETTLED)
        terminal.type("store 10 s3")
        terminal.match(r"(?s)turn 3.*Your turn")
        table = [line.replace("•", "─") for line in terminal.lines[:12]]
        quit_game(terminal)
    with Terminal(home, "play") as terminal:
        terminal.wait_for("Your game goes on")
        assert terminal.lines[:12] == table
        terminal.type("pace")
        terminal.wait_for("Pace: 0 s.")


def test_it_survives_any_resize(home):
    with Terminal(home, *GAME, *["--bot", "easy"] * 3) as terminal:
        terminal.wait_for(SETTLED)
        usual = terminal.text
        for size in [(78, 24), (80, 23), (1, 1), (3, 2), (40, 10)]:
            terminal.resize(*size)
            if size[0] > 30:
                terminal.wait_for(f"too small: {size[0]}x{size[1]}")
        terminal.resize(180, 50)
        terminal.until(lambda: terminal.text.count("╭UP") == 5)
        terminal.resize(80, 24)
        terminal.until(lambda: terminal.text == usual)


def test_no_colour_and_no_unicode(home):
    (home / "settings.toml").write_text('nickname = "Zoë 名"', encoding="utf-8")
    with Terminal(home, *GAME, env={"NO_COLOR": "1", "LC_ALL": "C"}) as terminal:
        terminal.wait_for(SETTLED)
        assert "+UP---+" in terminal.text
        terminal.press("?")
        terminal.wait_for("% red")
        assert terminal.output.isascii()
        cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
        assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}


def test_ctrl_c_asks_and_the_terminal_is_restored(home):
    with Terminal(home, *GAME) as terminal:
        terminal.wait_for(SETTLED)
        terminal.stop_and_continue()
        terminal.wait_for(SETTLED)
        terminal.press("\x11\x01", "zork")
        terminal.wait_for("> zork")
        assert not terminal.is_restored
        terminal.press(CTRL_C)
        terminal.wait_for("Quit for now?")
        terminal.press(ESCAPE)
        terminal.wait_while("Quit for now?")
        terminal.press(CTRL_C, CTRL_C)
        assert terminal.exit_status() == 0
        assert terminal.is_restored


def test_a_signal_restores_the_terminal_and_keeps_the_game(home):
    with Terminal(home, *GAME) as terminal:
        terminal.wait_for(SETTLED)
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.exit_status() == 128 + signal.SIGTERM
        assert terminal.is_restored
    assert [str(move) for move in recorded(home).moves] == ["play 1 b1"]


def test_closing_the_window_ends_the_program(home):
    with Terminal(home, *GAME) as terminal:
        terminal.wait_for(SETTLED)
        terminal.hang_up()
        assert terminal.process.wait(PATIENCE)
    assert len(recorded(home).moves) == 1


def test_a_sessions_error_comes_out_after_the_terminal_is_restored(home):
    with Terminal(home, program=[sys.executable, "-c", FAILING]) as terminal:
        terminal.wait_for("Connecting")
        terminal.type("leave")
        assert terminal.exit_status() == 0
        assert terminal.is_restored
        assert terminal.transcript.endswith("a stray print\ncaught: The link broke.\n")


FAILING = """
import asyncio
from p2pspite.bots.registry import load_bots
from p2pspite.console.start import run_session
from p2pspite.common.errors import SpiteError
from p2pspite.rules import load_rules
from p2pspite.session.base import Session
from p2pspite.session.states import Finding
from p2pspite.session.table import Own, Setup, Table

class Failing(Session):
    held = asyncio.Event()
    def _derive(self):
        return Finding(own=Own(Setup.LAN), table=Table("", load_rules()), doing="Connecting...")
    def close(self):
        pass
    def do(self, command):
        self.held.set()
    async def run(self):
        await self.held.wait()
        print("a stray print")
        raise SpiteError("The link broke.")

try:
    session = Failing()
    run_session(session, plain=False, registry=load_bots())
except SpiteError as error:
    print("caught:", error)
"""


def test_a_long_paste_with_escape_codes_stays_one_short_line(home):
    with Terminal(home, *GAME) as terminal:
        terminal.wait_for(SETTLED)
        terminal.press("\x1b[200~zork\x1b[2J\nstore 7 s1\n" + "x" * 900 + "\x1b[201~", ENTER)
        terminal.wait_for("is not a move or a command")
        assert SETTLED not in terminal.text
        assert "Build piles" in terminal.text


@pytest.mark.parametrize("command", [["play"], ["tutorial"], []])
def test_with_no_terminal_it_says_so(command):
    result = subprocess.run(
        [sys.executable, "-m", "p2pspite", *command], input="", capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "There is no terminal" in result.stderr
    assert "--plain" in result.stderr


def test_the_tutorial_can_be_finished_with_the_keys_that_it_names(home):
    (home / "settings.toml").write_text("pace = 0")
    keys = [
        "c\r",
        "\r\r",
        "e\r",
        "u\r",
        "f1",
        "g\r",
        "c\r",
        "\r\r",
        "u\r",
        "\r\r",
        "\r\r",
        "\r\r",
        "u\r",
        "2",
        "u\r",
    ]
    with Terminal(home, "tutorial") as terminal:
        for step, pressed in zip([s for s in LESSONS if s.text], keys, strict=True):
            terminal.match(r"\s+".join(map(re.escape, step.text.split())))
            if step.move == "play 3 b1":
                terminal.type("store 7 s1")
                terminal.wait_for("do as the lesson says")
            terminal.press(pressed)
        terminal.wait_for("You win")
        terminal.wait_for("Enter: play a bot")
        terminal.press(ENTER)
        terminal.wait_for("p2 greedy")
        assert "You win" not in terminal.transcript.split("\x1b[?1049l")[1].split("\x1b[?1049h")[0]


def test_the_tutorial_on_a_dumb_terminal(home):
    (home / "settings.toml").write_text("pace = 0")
    with Terminal(home, "tutorial", env={"TERM": "dumb"}) as terminal:
        at = 0
        for step in [step for step in LESSONS if step.text]:
            at = terminal.wait_for_line(f"{step.text} Type `{step.typed}`.", at)
            terminal.type(step.typed)
        terminal.wait_for_line("You win", at)
        terminal.type("quit")
        assert terminal.exit_status() == 0
        assert b"\x1b" not in terminal.output


def test_a_whole_game_in_plain_mode(home, short_rules):
    (home / "settings.toml").write_text("auto_forced = false\nbell = false")
    prompt = re.compile(r"Moves: (.*?)[,.]|as in `(store.*?)`|^(1): you|(Score:)", re.MULTILINE)
    with Terminal(home, *GAME, "--plain", "--pace", "0", "--rules", short_rules) as terminal:
        at = 0

        def next_prompt():
            return prompt.search(terminal.transcript, at)

        while not (found := terminal.until(next_prompt))[4]:
            at = terminal.wait_for_line("\n", found.end())
            terminal.type(found[found.lastindex])
        terminal.type("quit")
        assert terminal.exit_status() == 0
        assert "the whole stack is played" in terminal.transcript
        assert "Build piles: b1 needs" in terminal.transcript
        assert b"\x1b" not in terminal.output
        assert terminal.output.isascii()
    assert recorded(home).game().result


def test_ctrl_c_asks_in_plain_mode_too(home):
    with Terminal(home, *GAME, "--plain") as terminal:
        at = terminal.wait_for_line("Your turn.")
        terminal.press(CTRL_C)
        at = terminal.wait_for_line("Type y or n", at)
        terminal.type("n")
        terminal.type("7")
        terminal.wait_for_line("4: store s4", at)
        terminal.type("4")
        terminal.wait_for_line("You store a 7", at)
        terminal.press("\x04")
        assert terminal.exit_status() == 0
