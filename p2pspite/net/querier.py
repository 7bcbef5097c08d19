"""Asking the LAN which names offer our service.

zeroconf's own browser soon stops asking, and so misses whoever spoke while packets were lost.
It also repeats every name it has heard, and raises on one that a stranger has made too long.
"""

import asyncio
import re
import secrets
from collections.abc import Callable, Container

from zeroconf import (  # type: ignore[attr-defined]
    DNSOutgoing,
    DNSPointer,
    DNSQuestion,
    RecordUpdate,
    RecordUpdateListener,
    Zeroconf,
    current_time_millis,
)

from p2pspite.net.mdns import SERVICE

_QUERY, _TYPE_PTR, _CLASS_IN = 0, 12, 1  # of RFC 1035; zeroconf has no public names for them
_FIRST_PAUSE = 1.0
_PAUSE = 2.0
_NAME = re.compile(rf"[A-Za-z0-9-]{{1,63}}\.{re.escape(SERVICE)}")


class Querier(RecordUpdateListener):
    """Asks the LAN for advertised names, and follows their coming and going.

    It calls `heard(name)` when one is new or changed, and `gone(name)` when it is withdrawn.
    Names that are `known` are not asked for again until they near the end of their life.
    """

    def __init__(
        self,
        zeroconf: Zeroconf,
        known: Container[str],
        heard: Callable[[str], None],
        gone: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._zeroconf = zeroconf
        self._known = known
        self._heard = heard
        self._gone = gone

    async def run(self) -> None:
        self._zeroconf.async_add_listener(self, None)
        try:
            await self._zeroconf.async_wait_for_start()
            pause = _FIRST_PAUSE
            while True:
                self._ask()
                await asyncio.sleep(pause)
                pause = _PAUSE
        finally:
            self._zeroconf.async_remove_listener(self)

    def async_update_records(self, zc: Zeroconf, now: float, records: list[RecordUpdate]) -> None:
        for update in records:
            record = update.new
            if isinstance(record, DNSPointer):
                if record.name != SERVICE or not _NAME.fullmatch(record.alias):
                    continue
                if record.is_expired(now):
                    self._gone(record.alias)
                elif record.alias not in self._known:
                    self._heard(record.alias)
            elif update.old is None and record.name in self._known:
                self._heard(record.name)

    def _ask(self) -> None:
        """Answers come by multicast: unicast would reach only one of the programs on port 5353."""
        query = DNSOutgoing(_QUERY)
        # Responders ignore a packet that is the same as the last, even if another player sent it.
        for name in (SERVICE, f"{secrets.token_hex(4)}.{SERVICE}"):
            query.add_question(DNSQuestion(name, _TYPE_PTR, _CLASS_IN))
        now = current_time_millis()
        for record in self._zeroconf.cache.entries_with_name(SERVICE):
            if isinstance(record, DNSPointer) and record.alias in self._known:
                query.add_answer_at_time(record, now)
        self._zeroconf.async_send(query)
