"""`p2pspite` alone. It uses real mDNS, so it runs in a network namespace of its own."""

import shutil
import subprocess
import sys

import pytest

from harness.console.terminal import CTRL_C, DOWN, ENTER, ESCAPE, Terminal
from p2pspite.storage.settings import load_settings

ISOLATED = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
PROGRAM = [sys.executable, "-m", "p2pspite"]


@pytest.fixture(autouse=True)
def namespaces():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    if not tools or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("network namespaces are not available, and mDNS must not reach a real network")


def named(home):
    """So that the lobby does not ask."""
    home.mkdir(exist_ok=True)
    if not (home / "settings.toml").exists():
        (home / "settings.toml").write_text('nickname = "Ann"')
    return home


def lobby(home, *arguments):
    return Terminal(named(home), *arguments, program=[*ISOLATED, *PROGRAM])


def beside(terminal, home, *arguments):
    """Another player in the same namespace."""
    enter = ["nsenter", "--net", "--target", str(terminal.process.pid)]
    return Terminal(named(home), *arguments, program=[*enter, *PROGRAM])


def test_a_table_appears_live_and_is_joined_with_one_key(home, tmp_path):
    with lobby(home) as bo:
        bo.wait_for("Host a table")
        bo.press("n")
        bo.wait_for("call you")
        bo.type("Bo")
        bo.wait_for("Your name: Bo")
        assert load_settings().nickname == "Bo"
        with beside(bo, tmp_path / "ann") as ann:
            ann.wait_for("Host a table")
            ann.click(*ann.find("Host a table"))
            ann.wait_for("Open the table")
            ann.press(ENTER)
            ann.wait_for("p2pspite join")
            bo.wait_for("1  Join: Ann's table  (1 of 5 seats, boxed")
            bo.press("1")
            ann.wait_for("- Bo")
            ann.press(ENTER)
            bo.wait_for("Build piles")
            bo.press(CTRL_C, CTRL_C)
            assert bo.exit_status() == 0
            with beside(ann, home) as again:
                again.wait_for("Resume: Ann's table")
                again.press(ENTER)
                again.wait_for("Build piles")


def test_a_game_against_bots_is_set_up_and_later_continued(home):
    with lobby(home) as terminal:
        terminal.wait_for("Host a table")
        terminal.press("j")
        terminal.wait_for("HOST:PORT")
        terminal.type("kitchen")
        terminal.wait_for("`kitchen` is not an address")
        terminal.press("w")
        terminal.wait_for("No games are recorded")
        terminal.press(ESCAPE)
        terminal.wait_for("Host a table")
        terminal.press("p", "o", "r", "1")
        terminal.wait_for("classic rules")
        assert "p3 greedy B" in terminal.text
        terminal.press(CTRL_C, CTRL_C)
        assert terminal.exit_status() == 0
    assert load_settings().level == "easy"
    with lobby(home, "--plain") as terminal:
        terminal.wait_for_line("c: Continue your game against greedy A and greedy B")
        terminal.type("c")
        terminal.wait_for_line("Your turn.")


def test_join_with_several_tables_asks_which(home, tmp_path):
    with lobby(tmp_path / "one", "host", "--table", "Attic") as attic:
        attic.wait_for("p2pspite join")
        with (
            beside(attic, tmp_path / "two", "host", "--table", "Cellar") as cellar,
            beside(attic, tmp_path / "three") as watcher,
        ):
            watcher.wait_for("Join: Cellar")
            watcher.wait_for("Join: Attic")
            with beside(attic, home, "join", "--name", "Bo") as bo:
                bo.wait_for("Which table?")
                bo.click(*bo.find("Cellar"))
                cellar.wait_for("- Bo")


def test_the_first_visit_asks_for_a_name_once(home):
    for question in ("For Ann, just press Enter", "Your name: Zoë"):
        with Terminal(home, program=[*ISOLATED, *PROGRAM]) as terminal:
            terminal.wait_for(question)
            if "Enter" in question:
                terminal.type("Zoë")
            terminal.wait_for("Your name: Zoë")


def test_a_latecomer_watches_waits_and_plays_and_all_of_it_is_in_the_lobby(
    home, tmp_path, short_rules
):
    with lobby(home) as ann, beside(ann, tmp_path / "bo") as bo, beside(ann, tmp_path / "cy") as cy:
        for terminal, name in ((bo, "Bo"), (cy, "Cy")):
            terminal.wait_for("Host a table")
            terminal.press("n")
            terminal.wait_for("call you")
            terminal.type(name)
        ann.press("h")
        for key, question, answer in (
            ("n", "What should others see", "Den"),
            ("c", "Type a word", "fig"),
        ):
            ann.wait_for("Open the table")
            ann.press(key)
            ann.wait_for(question)
            ann.type(answer)
        ann.wait_for("strangers out: fig")
        ann.press(ENTER)
        ann.wait_for("--code fig")
        for command in (f"rules {short_rules}", "pace 0", "clock 60", "seats 2"):
            ann.type(command)
        for terminal, listing, keys in (
            (bo, "Join: Den  (1 of 2", "1"),
            (cy, "Wait for a seat: Den", "1"),
        ):
            terminal.wait_for(listing)
            terminal.press(*keys)
            terminal.wait_for("has a code")
            terminal.type("fig")
        cy.wait_for("turn. You are next in line")
        cy.match(r"█░* \d+ s: (Ann|Bo)'s time")
        assert cy.text.count("░░░░░│") >= 6
        ann.wait_for("1 waiting")
        for terminal in (ann, bo):
            terminal.type("autoplay easy")
        bo.wait_for("Enter: wait for a seat")
        cy.wait_for("Score: ")
        cy.type("replay")
        cy.wait_for("Move 0 of")
        ann.wait_for("Sitting out the next game: Bo")
        ann.type("deal")
        bo.press(ENTER)
        cy.match(r"── ►?p\d Cy")
        bo.wait_for("turn. You are next in line")
        bo.type("leave")
        bo.wait_for("give up your place in line?")
        bo.press("y")
        bo.wait_for("Host a table")
        bo.press("w")
        bo.match(r"(Ann|Bo) won: ")
        bo.press(DOWN, "v")
        bo.wait_for("The result is confirmed")
        bo.press(ESCAPE)
        bo.wait_for("Recent games")
        bo.press(ESCAPE)
        bo.wait_for("Host a table")
        bo.press("s")
        bo.wait_for("greedy (your bot)")  # it played for both


def test_a_tournament_is_entered_from_the_lobby_and_ends_on_the_projector(
    home, tmp_path, short_rules
):
    plan = ["--players", 3, "--rounds", 1, "--bot", "random", "--pace", 0, "--rules", short_rules]
    plan.append("--no-play-off")
    with (
        lobby(
            home, "tournament", "host", *plan, "--autoplay", "easy", "--name", "Org"
        ) as organiser,
        beside(organiser, tmp_path / "wall", "tournament", "standings") as wall,
        beside(organiser, tmp_path / "ann", "--plain") as ann,
    ):
        organiser.wait_for("To enter: p2pspite tournament join")
        wall.wait_for("2 of 3 entered")
        ann.wait_for_line("1: Enter: Org's cup")
        ann.type("1")
        ann.wait_for_line("Round 1")
        ann.type("autoplay easy")
        ann.wait_for_line("wins the tournament")
        winner = wall.match(r"(\w+) wins the tournament")[1]
        organiser.wait_for(f"{winner} wins the tournament")
        wall.match(rf"1 {winner} +1 +1/1")


def test_a_tournament_is_set_up_in_the_lobby_and_brought_back_from_it(home, short_rules):
    with lobby(home) as ann:
        ann.wait_for("Organise a tournament")
        ann.press("o")
        for keys, question, answer in (("p", "from 3 to", "3"), ("uf", "a file", short_rules)):
            ann.wait_for("Open it")
            ann.press(*keys)
            ann.wait_for(question)
            ann.type(str(answer))
        ann.press(ESCAPE)
        ann.wait_for("Rules: short")
        ann.press("b", "g")
        ann.wait_for("2 of 3 entered")
        ann.type("drop nobody")
        ann.wait_for("Name Ann or planner")
        ann.press(CTRL_C, CTRL_C)
        assert ann.exit_status() == 0
    with lobby(home) as ann:
        ann.wait_for("Go on organising Ann's cup")
        ann.press("g")
        ann.wait_for("Your tournament goes on")
        ann.wait_for("planner")
