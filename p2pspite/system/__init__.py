"""All that differs between Linux, macOS and Windows. No other module asks which one it is on."""

import sys

NAME = sys.platform
IS_WINDOWS = NAME == "win32"
IS_STANDALONE = bool(getattr(sys, "frozen", False))
"""Whether this is the one-file program, which has no `python` to start."""
