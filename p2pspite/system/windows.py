"""The few calls to Windows that Python does not wrap. Import it only there."""

import ctypes
import os
import sys
from ctypes import wintypes

from p2pspite.system.confinement.walls import MAX_PROCESSES

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32")
_KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = wintypes.HANDLE

_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_LIMIT_PROCESSES_AND_MEMORY = 0x0208
_RIGHTS_TO_ASSIGN = 0x0101


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. The second figure of `memory` is the whole job's."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counts", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class Job:
    """A Warden for Windows: its processes and theirs end when it is closed or this one ends."""

    mark: str | None = None

    def __init__(self, megabytes: int = 0) -> None:
        """With `megabytes`, it also limits their memory and their number."""
        self._handle = wintypes.HANDLE(_KERNEL.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
        if megabytes:
            limits.flags |= _LIMIT_PROCESSES_AND_MEMORY
            limits.processes, limits.memory[1] = MAX_PROCESSES, megabytes << 20
        _KERNEL.SetInformationJobObject(
            self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )

    def watch(self, leader: int) -> None:
        process = wintypes.HANDLE(_KERNEL.OpenProcess(_RIGHTS_TO_ASSIGN, False, leader))
        _KERNEL.AssignProcessToJobObject(self._handle, process)
        _KERNEL.CloseHandle(process)

    def close(self) -> None:
        _KERNEL.CloseHandle(self._handle)


def take_descendants_along() -> None:
    """However this process ends, those that it has started end too."""
    Job().watch(os.getpid())


def programs_in_console() -> int:
    return int(_KERNEL.GetConsoleProcessList((wintypes.DWORD * 1)(), 1))


def is_wine() -> bool:
    return hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def console_code_page() -> int:
    return int(_KERNEL.GetConsoleOutputCP())
