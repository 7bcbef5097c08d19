"""What a typed command is."""

from collections.abc import Callable
from typing import NamedTuple

from p2pspite.console.controller import Controller
from p2pspite.session.table_state import TableState


class Command(NamedTuple):
    argument: str
    does: str
    run: Callable[[Controller, str], None]
    applies: Callable[[TableState], bool] = lambda state: True
    values: Callable[[Controller], list[str]] = lambda controller: []
