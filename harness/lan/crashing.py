"""`python crashing.py KIND HOW ...` is `p2pspite ...`, killed as it signs a statement of that kind.

HOW says what becomes of the statement: it is `unwritten`, `torn` in the journal, `unsent`, or sent
and then `lost` from the journal, as on a disk that lies about syncing.
"""

import os
import signal
import sys

from p2pspite.cli import main
from p2pspite.common.packing import unpack
from p2pspite.protocol.wire.frames import frame
from p2pspite.protocol.wire.journalled import Signed
from p2pspite.storage.journal import Journal

KIND, HOW, *ARGUMENTS = sys.argv[1:]
append = Journal.append
tear_at = None


def kind_of(record):
    if type(record) is not Signed:
        return None
    kind, *_, payload = unpack(record.statement[1:-64])
    return {"act": "pass" if payload is None else "move"}.get(kind, kind)


def die(journal, size):
    os.truncate(journal.path, size)
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def append_or_die(journal, records, **options):
    global tear_at
    if tear_at:
        die(journal, tear_at)
    kinds = [kind_of(record) for record in records]
    size = journal.path.stat().st_size
    append(journal, records, **options)
    if KIND in kinds:
        tear_at = size + sum(len(frame(record)) for record in records[: kinds.index(KIND)]) + 20
        sizes = {"unwritten": size, "torn": tear_at, "unsent": journal.path.stat().st_size}
        if HOW != "lost":
            die(journal, sizes[HOW])


Journal.append = append_or_die
sys.exit(main(ARGUMENTS))
