"""Consoles at one table, over real sockets on loopback."""

from contextlib import ExitStack

import pytest

from harness.console.terminal import CTRL_C, ENTER, PAGE_UP, Terminal

LOOPBACK = ("--interface", "127.0.0.1")
HOSTILE = "\x1b[2J\u202e<b>名前</b>{0}\x07"
SHOWN = "[2J<b>名前</b>{0}"


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(who, *arguments):
            (home := tmp_path / who).mkdir(exist_ok=True)
            (home / "settings.toml").write_text("auto_forced = false")
            return stack.enter_context(Terminal(home, *arguments, *LOOPBACK))

        yield start


def host_table(start, *arguments):
    host = start("ann", "host", "--no-announce", "--port", "0", *arguments)
    return host, host.match(r"p2pspite join (127\.0\.0\.1:\d+)")[1]


def whoever(terminals, *texts):
    """The first of the consoles to show one of the texts."""

    def showing():
        return next((t for t in terminals if any(text in t.text for text in texts)), None)

    return terminals[0].until(showing, f"one of {texts}")


def test_two_consoles_from_the_lobby_to_a_rematch(start, short_rules):
    ann, address = host_table(start, "--rules", short_rules, "--pace", "0", "--code", "fig")
    bo = start("bo", "join", address, "--name", HOSTILE)
    bo.wait_for("This table has a code")
    bo.type("date")
    bo.wait_for("not this table's code")
    bo.type("fig")
    bo.wait_for("Waiting for the host to deal")
    assert "Changed from boxed: Stack: 2" in bo.text
    ann.wait_for(f"- {SHOWN}")
    ann.type("fair")
    ann.match(r"(?s)(\w{4}-\w{4}-\w{4}.*){2}")
    ann.press("q")
    ann.wait_while("Is it fair?")

    ann.press("1")
    bo.wait_for("greedy  (bot)")
    ann.type("remove greedy")
    bo.wait_while("greedy  (bot)")
    bo.wait_for("greedy is no longer at the table")
    ann.type("hints off")
    bo.wait_for("Hints: off")
    bo.type("deal")
    bo.wait_for("Only the host")
    bo.press("\x1b[200~say <i>hi</i> \u202e" + "名" * 60 + "\x1b[201~", ENTER)
    ann.match(r"<i>hi</i>\s+名{38}\s+名{22}")

    ann.type("deal")
    for terminal in (ann, bo):
        terminal.wait_for("Build piles")
        terminal.press(PAGE_UP)
        terminal.wait_for("Shuffle verified: both players")
        terminal.press("q")
        terminal.wait_while("The log")
    _, y = ann.find(SHOWN)
    assert ann.lines[y + 1].rstrip().endswith("╭s4───╮")
    assert "\u202e".encode() not in ann.output

    mover = whoever([ann, bo], "Your turn:")
    mover.press(ENTER)
    mover.wait_for("Esc goes back")
    mover.press(ENTER)
    other = bo if mover is ann else ann
    other.press(PAGE_UP)  # the chat, a draw and a tip can fill the lines under the table
    other.wait_for("The log")
    other.match(r"(plays|stores) an? \d+")
    other.press("q")
    other.wait_while("The log")

    for terminal in (ann, bo):
        terminal.type("autoplay easy")
    for terminal in (ann, bo):
        terminal.wait_for("Enter: rematch")
    assert ["You win" in terminal.text for terminal in (ann, bo)].count(True) == 1
    assert ann.match("Score: .*")[0] == bo.match("Score: .*")[0]

    for terminal in (ann, bo):
        terminal.press(ENTER)
    ann.wait_for("Deal when everyone is here")
    ann.press(ENTER)
    for terminal in (ann, bo):
        terminal.wait_while("Score:")
        terminal.wait_for("Build piles")
        assert "1 win" in terminal.text


def test_the_plain_lobby_says_each_thing_once(start):
    ann = start("ann", "host", "--no-announce", "--port", "0", "--plain")
    ann.wait_for_line("1: Add greedy (easiest)")
    ann.type("1")
    ann.wait_for_line("- greedy  (bot)")
    ann.type("deal")
    ann.wait_for_line("Your turn.")
    ann.type("help")
    ann.wait_for_line("close the program")
    assert "press" not in ann.transcript
    assert max(map(len, ann.transcript.replace("\a", "").splitlines())) <= 80
    assert ann.transcript.count("p2pspite join") == ann.transcript.count("Add greedy") == 1


def test_an_out_of_turn_spite_reaches_the_other_console(start, tmp_path):
    # Of 23 cards, 20 are stops: so both hands hold one.
    rules = tmp_path / "stops.toml"
    rules.write_text(
        "stack_size = 1\nmax_players = 2\ncomplete_at = 3\nforced = []\nwild_never = []\n"
        "red = []\nsecond_deck = {}\n[deck]\nnumbers = 1\nstop = 20\n"
    )
    ann, address = host_table(start, "--rules", rules, "--pace", "0.5", "--seats", "2")
    bo = start("bo", "join", address, "--name", "Bo")
    mover = whoever([ann, bo], "Your turn:")
    other = bo if mover is ann else ann
    other.wait_for("★ stop")
    other.type("stop")
    other.wait_for("Your stop is ready")
    mover.type("store stop s1")
    if mover.match(r"Store anyway|came first")[0] == "Store anyway":
        mover.press("y")
    mover.match(r"(Ann|Bo)'s stop came first, so your move is not made")
    other.wait_for("Your turn:")
    assert "You store" not in mover.text


def test_the_rest_see_who_quit_and_vote_to_go_on(start, short_rules):
    ann, address = host_table(start, "--rules", short_rules, "--seats", "3", "--pace", "0")
    bo = start("bo", "join", address, "--name", "Bo")
    cy = start("cy", "join", address, "--name", "Cy")
    whoever([ann, bo, cy], "Your turn:")
    cy.wait_for("Build piles")
    cy.press(CTRL_C)
    cy.wait_for("The others wait until you resume")
    cy.press("y")
    assert cy.exit_status() == 0 and "To go on: p2pspite resume" in cy.transcript

    ann.wait_for("Waiting for Cy (quit). Type `vote`")
    ann.type("vote")
    ann.wait_for("Vote to go on without Cy?")
    ann.press("y")
    bo.wait_for("Ann voted to go on without them")
    bo.type("vote")
    bo.press("y")
    for terminal in (ann, bo):
        terminal.wait_for("The game goes on without Cy")

    bo.type("leave")
    bo.wait_for("Give up your seat for good?")
    bo.press("y")
    ann.wait_for("You win: everyone else has left")
