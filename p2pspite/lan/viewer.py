"""One person at this program, and the parts of their state that every stage derives alike."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from p2pspite.crypto.identity import fingerprint
from p2pspite.lan.between.seat_queue import key_of, people_at
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.watch.messages import WatcherList
from p2pspite.net.addresses import format_address, parse_ip
from p2pspite.net.table_code import plain_code
from p2pspite.protocol.snapshot import Snapshot
from p2pspite.protocol.wire.opening import Seat, lender_of, scorer
from p2pspite.protocol.wire.score import Score, ScoreLine, champion
from p2pspite.rules import Rules
from p2pspite.session.states import NO_HOLDUP, Finding
from p2pspite.session.table import Holdup, Own, Presence, ScoreRow, SeatState, Table
from p2pspite.system.processes import as_typed

MAX_OTHER_ADDRESSES = 3


@dataclass
class Viewer:
    """Whom a state is for. It is made anew whenever anything but a move has happened."""

    own: Own
    key: bytes
    guest: str | None  # None for the program's own player
    rules: Rules  # to show until a table has its own
    addresses: tuple[str, ...]  # this program's, as they are typed; a guest is told none
    code: str | None
    problem: str | None  # with this machine's network
    warnings: Mapping[tuple[bytes, str], str]  # by key and nickname
    watcher_list: WatcherList
    _kept: tuple[object, Table] | None = field(default=None, init=False)

    def finding(self, doing: str) -> Finding:
        table = Table("", self.rules)
        return Finding(own=self.own, table=table, doing=doing, trouble=self.problem or "")

    def command(self, name: str, *, with_code: bool = True) -> str:
        """What brings another player to this one."""
        if not self.addresses:
            return ""
        return command_to_join(name, self.addresses, self.code if with_code else None)

    def table(
        self,
        offer: Offer,
        seats: Sequence[Seat],
        presence: Mapping[int, Presence],
        asleep: Collection[tuple[int, str | None]] = (),
    ) -> Table:
        """`presence` is by peer, and `asleep` by peer and guest. A move changes neither."""
        if not self._kept or self._kept[0] != (offer, seats, presence, asleep):
            terms, waiting = offer.terms, self.watcher_list.seat_queue.queue
            here = (each for peer, each in enumerate(offer.members) if peer not in presence)
            seated = {key for member in here for key in people_at(member)}
            queued = {key for key, _ in waiting}
            queue = {key: n for key, n in waiting if key not in seated and n not in offer.kept_for}
            if terms.tournament:  # the standings are its score
                terms = replace(terms, score=())
            elif terms.lending:
                unseated = (n for n in self.own.guests if n not in offer.guests_of(self.key))
                queue |= {key_of(self.key, name): name for name in unseated}
            own = key_of(self.key, self.guest) if self.guest else None
            table = Table(
                terms.table,
                terms.rules,
                terms,
                tuple(
                    self._seat(offer._replace(terms=terms), seats, seat, presence, asleep)
                    for seat in seats
                ),
                self._rows(terms.score),
                champion(terms.score, terms.rules),
                tuple(each.name for each in self.watcher_list.onlookers if each.key not in queued),
                tuple(queue.values()),
                next((n for n, key in enumerate(queue, 1) if key == own), 0),
                terms.lineup,
            )
            self._kept = (offer, seats, presence, asleep), table
        return self._kept[1]

    def _seat(
        self,
        offer: Offer,
        seats: Sequence[Seat],
        seat: Seat,
        presence: Mapping[int, Presence],
        asleep: Collection[tuple[int, str | None]],
    ) -> SeatState:
        peer, name, bot, guest = seat
        member, who = offer.members[peer], scorer(offer.members, seat).who
        is_asleep = bot is None and (peer, guest) in asleep
        return SeatState(
            name,
            bot=bot is not None,
            you=bot is None and (member.key, guest) == (self.key, self.guest),
            fingerprint=fingerprint(member.key) if seat.is_own else "",
            warning=self.warnings.get((member.key, member.nickname), "") if seat.is_own else "",
            presence=presence.get(peer, Presence.AWAY if is_asleep else Presence.HERE),
            points=next((line.points for line in offer.terms.score if line.who == who), 0),
            lender=lender_of(offer.members, seats, seat),
            guest=guest if guest and member.key == self.key and self.guest is None else "",
        )

    def _rows(self, score: Score) -> tuple[ScoreRow, ...]:
        uses = Counter(line.name for line in score)

        def row(line: ScoreLine) -> ScoreRow:
            key = f" ({fingerprint(line.key)[:4]})" if uses[line.name] > 1 else ""
            is_you = (line.key, line.guest) == (self.key, self.guest) and not line.is_bot
            return ScoreRow(line.name + key, line.points, line.games, line.wins, is_you)

        return tuple(map(row, score))


def holdup_of(now: Snapshot, viewer: int | None) -> Holdup:
    """Whom the table waits for, and how the vote stands, as seen from that seat or from none."""
    late = now.holdup.awaited
    if not (late or now.slow_to_vote or now.votes):
        return NO_HOLDUP

    def owing_seat(peer: int) -> int:
        """Where a machine keeps the table waiting for a guest's move, the guest is named."""
        active = now.seats[now.window[-1]] if now.window else None
        is_a_guests = active and active.guest and active.peer == peer
        is_a_guests = is_a_guests and peer not in now.lost | now.slow_to_vote
        return now.window[-1] if is_a_guests else now.own_seat(peer)

    awaited = {owing_seat(peer): peer for peer in late if owing_seat(peer) != viewer}
    against = awaited.values() or late or ([] if now.me is None else [now.me])
    return Holdup(
        awaited=tuple(sorted(awaited)),
        slow_to_vote=tuple(sorted(map(now.own_seat, now.slow_to_vote))),
        voters=tuple(sorted(map(now.own_seat, now.voters_against(against)))),
        votes=tuple(
            (now.own_seat(peer), tuple(n for n, each in enumerate(now.seats) if each.peer in wish))
            for peer, wish in sorted(now.votes.items())
            if peer in now.members
        ),
        overdue=len(awaited) < len(late),
    )


def command_to_join(command: str, addresses: Sequence[str], code: str | None) -> str:
    with_code = f" --code {as_typed([code])}" if code and plain_code(code) else ""
    return f"p2pspite {command} {addresses[0]}{with_code}"


def typed_addresses(hosts: Sequence[str], port: int) -> tuple[str, ...]:
    """Best first. A link-local IPv6 address is a last resort."""
    first, *rest = hosts
    others = [
        host for host in rest if not (":" in host and (ip := parse_ip(host)) and ip.is_link_local)
    ]
    addresses = (format_address((host, port)) for host in [first, *others[:MAX_OTHER_ADDRESSES]])
    # Double quotes are the ones that every system's shell takes.
    return tuple(f'"{address}"' if "[" in address else address for address in addresses)


def lending_id(game_or_tournament: bytes, key: bytes) -> str:
    return f"{game_or_tournament.hex()[:16]}-{fingerprint(key)}"
