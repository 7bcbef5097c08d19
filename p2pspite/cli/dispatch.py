"""Choosing the command, and turning its errors into a message and an exit status."""

import argparse
import importlib
import sys

from p2pspite.common.errors import SpiteError

_INTERRUPTED = 130


def dispatch(arguments: list[str], commands: dict[str, str], version: str) -> int:
    try:
        return _run(arguments, commands, version)
    except SpiteError as error:
        print(f"p2pspite: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return _INTERRUPTED


def _run(arguments: list[str], commands: dict[str, str], version: str) -> int:
    """Only the chosen command's module is imported, so that start-up stays quick."""
    if arguments and arguments[0] in commands:
        name, *arguments = arguments
        summary = commands[name]
        parser = argparse.ArgumentParser(
            prog=f"p2pspite {name}", description=f"{summary[0].upper()}{summary[1:]}."
        )
    else:
        name = "lobby"
        parser = _main_parser(commands, version)
        if arguments and not arguments[0].startswith("-"):
            parser.error(f"{arguments[0]!r} is not a command. Choose from {', '.join(commands)}")
    command = importlib.import_module(f"p2pspite.cli.{name}")
    command.configure(parser)
    status: int = command.run(parser.parse_args(arguments))
    return status


def _main_parser(commands: dict[str, str], version: str) -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in commands.items())
    parser = argparse.ArgumentParser(
        prog="p2pspite",
        usage="p2pspite [COMMAND] [options]",
        description="Spite & Malice on a LAN, with no server. With no command, opens the lobby.",
        epilog=f"commands (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"p2pspite {version}")
    return parser
