"""Windows CPython under Wine, and the tests that it must pass.

    sudo .venv/bin/python -m scripts.wine              the tests that touch the system
    sudo .venv/bin/python -m scripts.wine tests        any others, given as to pytest
    sudo .venv/bin/python -m scripts.wine --set-up     only fetch what they need
    sudo .venv/bin/pytest -n0 tests/wine/test_standalone.py    build and play the one-file program

It needs Linux on x64, root, Debian's wine and wine64, binutils, micromamba and uv. The first run
puts about 2 GB in the folder that P2PSPITE_WINE names, or else in your cache folder. Wine only
ever runs in a network namespace of its own.
"""

import subprocess
import sys
from collections.abc import Sequence

from harness.net.namespaces import Lan
from harness.systems.wine import PYTHON, ROOT, set_up, unavailable, windows_on

SYSTEM_TESTS = (
    "tests/system",
    "tests/net",
    "tests/storage",
    # It tests the format alone, and its thousands of files are slow under Wine.
    "--deselect=tests/storage/test_local_record.py::test_any_changed_byte_is_found",
    "tests/bots/test_seat.py",
    "tests/bots/test_registry.py",
    "tests/bots/test_programs.py::"
    "test_a_program_is_started_once_for_each_seat_and_hears_what_the_manual_says",
    "tests/bots/test_confinement.py::test_where_it_does_not_hold_every_result_says_so",
    "tests/cli/test_table_commands.py::"
    "test_the_events_of_a_game_with_plugins_in_every_kind_of_seat",
    "tests/console/test_plain.py",
    "tests/lan/test_journal.py",
    "tests/web/test_one_code.py::test_a_removed_guest_is_told_so_and_can_be_let_back",
)
FROM_LINUX = ("tests/wine/test_console.py", "tests/wine/test_mixed_table.py")


def pytest_on_windows(arguments: Sequence[str]) -> int:
    with Lan(1) as lan, windows_on(lan, 0) as windows:
        flags = ["-n2", "-q", "-p", "no:cacheprovider"]
        return windows.run(PYTHON, "-m", "pytest", *flags, *arguments, cwd=ROOT)


def main() -> int:
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__)
        return 0
    if reason := unavailable():
        sys.exit(f"Cannot run Wine: {reason}.")
    set_up()
    if sys.argv[1:] == ["--set-up"]:
        return 0
    if sys.argv[1:]:
        return pytest_on_windows(sys.argv[1:])
    inside = pytest_on_windows(SYSTEM_TESTS)
    outside = subprocess.run([sys.executable, "-m", "pytest", "-n0", "-q", *FROM_LINUX], cwd=ROOT)
    return inside or outside.returncode


if __name__ == "__main__":
    sys.exit(main())
