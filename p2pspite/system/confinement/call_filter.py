"""The system calls that a confined process may make on Linux.

Landlock does not cover sockets of most kinds, a file's mode and times, locks, shared memory or
other processes' priorities. So only what is listed here is allowed, and the rest does not exist.
"""

import errno
import sys
import tempfile
from contextlib import suppress
from functools import cache

assert sys.platform == "linux"

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    open openat creat close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync truncate ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat
    brk munmap mremap mprotect madvise msync membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime signalfd4
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending
    sigaltstack restart_syscall pause alarm getitimer setitimer
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    fork vfork execve execveat exit exit_group wait4 waitid
    getrlimit getrandom uname sysinfo
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
"""
_REFUSED = """
    socket connect chmod fchmod fchmodat chown fchown fchownat lchown utime utimes utimensat
"""
# These seem to work. A lock or a choice of cores would carry messages to another process, and
# one that left its group could be neither counted nor ended.
_IGNORED = "flock sched_setaffinity setsid setpgid fadvise64"
_LOCKING = (6, 7, 37, 38)  # fcntl's F_SETLK, F_SETLKW and their OFD forms
_ON_DESCRIPTORS = (0, 1, 2, 3, 4, 1030, 1032)  # fcntl's F_DUPFD to F_SETFL, and two later ones
_ON_STREAMS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # ioctl's TCGETS to FIOCLEX
_THREAD_NAMES = (15, 16)  # of prctl
_UNIX, _STREAM, _SEQUENCED, _SOCKET_KIND = 1, 1, 5, 0xF
_SHARED, _ANONYMOUS = 0x1, 0x20  # memory that is both counts against no limit
_ESCAPING = 0x7E028002  # clone's new namespaces, CLONE_PARENT, and SIGCONT as the exit signal
_SIGNAL_ARGUMENTS = {"kill": 1, "tkill": 1, "tgkill": 2}
_CONTINUE = 18  # SIGCONT, with which it would undo its pause


@cache
def call_filter() -> bytes:
    """A seccomp program. It is empty where libseccomp is missing or too old."""
    with suppress(RuntimeError, OSError, AttributeError):
        return _compiled()
    return b""


def _compiled() -> bytes:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arch, Arg, SyscallFilter
    from pyseccomp import resolve_syscall as number_of

    rules = [(ALLOW, name) for name in _ALLOWED.split()]
    rules += [(ERRNO(errno.EPERM), name) for name in _REFUSED.split()]
    rules += [(ERRNO(0), name) for name in _IGNORED.split()]
    conditional = [
        *((ERRNO(0), "fcntl", Arg(1, EQ, each)) for each in _LOCKING),
        *((ALLOW, "fcntl", Arg(1, EQ, each)) for each in _ON_DESCRIPTORS),
        *((ALLOW, "ioctl", Arg(1, EQ, each)) for each in _ON_STREAMS),
        *((ALLOW, "prctl", Arg(0, EQ, each)) for each in _THREAD_NAMES),
        # A pair of datagram sockets could still send to any address.
        *(
            (ALLOW, "socketpair", Arg(0, EQ, _UNIX), Arg(1, MASKED_EQ, _SOCKET_KIND, kind))
            for kind in (_STREAM, _SEQUENCED)
        ),
        *((ALLOW, "mmap", Arg(3, MASKED_EQ, flag, 0)) for flag in (_SHARED, _ANONYMOUS)),
        (ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)),  # to read its own limits
        *(
            (ALLOW, name, Arg(at, MASKED_EQ, 1 << bit, ~_CONTINUE & 1 << bit))
            for name, at in _SIGNAL_ARGUMENTS.items()
            for bit in range(6)
        ),
        (ERRNO(errno.EOPNOTSUPP), "fallocate"),  # it fills a disk in no time
        (ALLOW, "clone", Arg(0, MASKED_EQ, _ESCAPING, 0)),
    ]
    calls = SyscallFilter(ERRNO(errno.ENOSYS))
    for action, name, *conditions in (*rules, *conditional):
        if (number := number_of(Arch.NATIVE, name)) >= 0:
            calls.add_rule(action, number, *conditions)
    with tempfile.TemporaryFile() as file:
        calls.export_bpf(file)
        file.seek(0)
        return file.read()
