"""`--json`: a table with no screen. Events go to stdout, and words for a person to stderr."""

import json
import sys
from typing import TextIO

from p2pspite.common.errors import SpiteError
from p2pspite.rules import Reason
from p2pspite.session.base import Session
from p2pspite.session.news import Milestone, News, Notice
from p2pspite.session.table import Ending
from p2pspite.system import event_loop
from p2pspite.system.signals import STOP_REQUESTS, handling
from p2pspite.system.streams import OutputLost


def run_unattended(session: Session) -> None:
    reported = False
    is_unread = False

    def write(line: str, stream: TextIO) -> None:
        """If nobody reads any more, stop as for SIGTERM: the game can be resumed."""
        nonlocal is_unread
        try:
            print(line, file=stream, flush=True)
        except OutputLost:
            is_unread = True
            session.close()

    def report(news: list[News]) -> None:
        nonlocal reported
        for item in news:
            if isinstance(item, Milestone):
                write(json.dumps(item.fields), sys.stdout)
            elif isinstance(item, Notice):
                write(item.text, sys.stderr)
        ending, was_reported = session.state.ending, reported
        reported = ending is not None
        if ending and not was_reported:
            write(json.dumps(_result(ending)), sys.stdout)
            if ending.message:
                write(ending.message, sys.stderr)

    async def main() -> None:
        with handling(session.close, *STOP_REQUESTS):
            await session.run()

    session.listen(report)
    event_loop.run(main())
    if is_unread:
        raise SpiteError("Cannot print events. Run `p2pspite resume` to go on.")


def _result(ending: Ending) -> dict[str, object]:
    reason = Reason.ABANDONED if ending.reason in (Reason.REMOVED, Reason.LEFT) else ending.reason
    fields: dict[str, object] = {
        "event": "result",
        "winner": ending.winner,
        "winners": list(ending.winners),
        "reason": reason,
        "digest": ending.digest,
        "confirmed": ending.confirmed,
    }
    if ending.culprit is not None:
        fields["culprit"] = ending.culprit
    if ending.message:
        fields["message"] = ending.message
    return fields
