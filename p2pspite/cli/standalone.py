"""Where the one-file program starts. It is also the interpreter of its own helpers."""

import multiprocessing
import sys

from p2pspite import cli
from p2pspite.system import double_click
from p2pspite.system.processes import HELPER_FLAG, run_as_helper

_FAILURES = (1, 2)


def main() -> int:
    multiprocessing.freeze_support()
    match sys.argv[1:]:
        case [flag, module] if flag == HELPER_FLAG:
            run_as_helper(module)
            return 0
        case [] if double_click.reopen_in_terminal():
            return 0
        case []:
            if (status := cli.main()) in _FAILURES:
                double_click.keep_window_open()
            return status
    return cli.main()
