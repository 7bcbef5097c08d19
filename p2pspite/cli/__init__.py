"""The command line. A command is a module here with `configure(parser)` and `run(args)`."""

import sys

from p2pspite import __version__
from p2pspite.system.streams import with_guarded_output

COMMANDS = {
    "play": "play against bots on this machine",
    "tutorial": "learn the game by playing a short one",
    "web": "play in a browser, and seat phones",
    "host": "open a table on the LAN",
    "join": "join a table, by name or by address",
    "watch": "follow a table without a seat",
    "tournament": "organise, enter or follow a tournament",
    "resume": "go back to your unfinished game",
    "tables": "list the open tables",
    "doctor": "say why tables cannot be seen or reached",
    "rules": "list the rule sets, or explain one",
    "verify": "check a game's record offline",
    "replay": "step through a game's record",
    "review": "what you could have done better, in one game or many",
    "stats": "wins, head to head and ratings, from your records",
    "bots": "list, start, check or tune bots",
    "arena": "measure bots against each other",
    "contest": "rank a folder of strangers' bots, and write results to hand out",
}


def main(argv: list[str] | None = None) -> int:
    """Run one command and give its exit status."""
    return with_guarded_output(lambda: _run(sys.argv[1:] if argv is None else argv))


def _run(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print(f"p2pspite {__version__}")
        return 0
    from p2pspite.cli.dispatch import dispatch

    return dispatch(arguments, COMMANDS, __version__)
