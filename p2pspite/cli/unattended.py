"""`--json`: a table with no screen. Events go to stdout, and words for a person to stderr."""

import asyncio
import json
import signal
import sys
from contextlib import suppress

from p2pspite.session.base import Ending, Milestone, News, Notice, Session


def run_unattended(session: Session) -> None:
    reported = False

    def report(news: list[News]) -> None:
        nonlocal reported
        for item in news:
            if isinstance(item, Milestone):
                print(json.dumps(item.fields), flush=True)
            elif isinstance(item, Notice):
                print(item.text, file=sys.stderr, flush=True)
        if (ending := session.state.ending) and not reported:
            reported = True
            print(json.dumps(_result(ending)), flush=True)
            if ending.message:
                print(ending.message, file=sys.stderr, flush=True)

    async def main() -> None:
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, session.close)
        await session.run()

    session.listen(report)
    asyncio.run(main())


def _result(ending: Ending) -> dict[str, object]:
    reason = "abandoned" if ending.reason in ("removed", "left") else ending.reason
    fields: dict[str, object] = {
        "event": "result",
        "winner": ending.winner,
        "reason": reason,
        "digest": ending.digest,
    }
    if ending.culprit is not None:
        fields["culprit"] = ending.culprit
    if ending.message:
        fields["message"] = ending.message
    return fields
