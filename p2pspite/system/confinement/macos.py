"""Inside a confined process on macOS: the system's sandbox. This has never been run."""

import ctypes
import json
from pathlib import Path

_PROFILE = """
(version 1)
(deny default)
(import "system.sb")
(deny network*)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow file-read* file-map-executable {readable})
(allow file-read-data (require-all (vnode-type DIRECTORY) (require-any {listable})))
(allow file-read* file-write* {scratch} (literal "/dev/null"))
"""
_SYSTEM = ("/usr", "/bin", "/System/Library", "/Library/Frameworks", "/opt/homebrew")


def enter_sandbox(scratch: Path, readable: list[Path], listable: list[Path]) -> list[str]:
    """Gives what is left open that the probe cannot try."""

    def beneath(*paths: Path | str) -> str:
        return " ".join(f"(subpath {json.dumps(str(p), ensure_ascii=False)})" for p in paths)

    profile = _PROFILE.format(
        readable=beneath(*_SYSTEM, *readable), listable=beneath(*listable), scratch=beneath(scratch)
    )
    error = ctypes.c_char_p()
    ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error))
    return []
