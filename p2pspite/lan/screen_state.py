"""The one function that derives what a LAN table's front end shows."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from p2pspite.common.text import listed
from p2pspite.crypto.identity import fingerprint
from p2pspite.lan.facts import Facts, FindingFacts, GameFacts, LobbyFacts, OwnFacts
from p2pspite.net.addresses import format_address, parse_ip
from p2pspite.net.table_code import plain_code
from p2pspite.protocol.opening import Member, Seat, Terms, seats_for
from p2pspite.protocol.snapshot import Snapshot
from p2pspite.rules import View
from p2pspite.session.table_state import Presence, SeatState, Stage, TableState
from p2pspite.system.processes import as_typed

MAX_OTHER_ADDRESSES = 3

_WAYS_OUT = "Wait, `quit` for now, or `leave`."

# The state is derived several times a move, and its seats seldom change.
_seat = lru_cache(32)(SeatState)


def table_state(stage: Stage, facts: Facts, own: OwnFacts) -> TableState:
    match facts:
        case FindingFacts(doing):
            delay = f"{doing} {own.problem or ''}".rstrip()
            return TableState(stage, own.rules, networked=True, autoplay=own.autoplay, delay=delay)
        case LobbyFacts():
            return _in_lobby(stage, facts, own)
        case GameFacts():
            return _in_game(stage, facts, own)


def _at_table(stage: Stage, terms: Terms, own: OwnFacts) -> Callable[..., TableState]:
    return partial(
        TableState,
        stage,
        terms.rules,
        terms.table,
        pace=terms.pace,
        patience=terms.patience,
        hints=terms.hints,
        networked=True,
        autoplay=own.autoplay,
    )


def _in_lobby(stage: Stage, lobby: LobbyFacts, own: OwnFacts) -> TableState:
    offer, (address, *others) = lobby.offer, _addresses(own.hosts, own.port)
    code = f" --code {as_typed([own.code])}" if own.code and plain_code(own.code) else ""
    lost = f"Lost the link to {offer.members[0].nickname}, the host. Trying again."
    return _at_table(stage, offer.terms, own)(
        seats=_seats(offer.members, seats_for(offer.members), {}, own),
        capacity=offer.capacity,
        hosting=lobby.is_host,
        join_command=f"p2pspite join {address}{code}" if lobby.is_host else "",
        other_addresses=tuple(others) if lobby.is_host else (),
        caveat=offer.caveat,
        deals_soon=lobby.deals_soon,
        waiting_for=lobby.kept_for,
        delay=(own.problem or lost) if lobby.has_lost_host else "",
    )


def _in_game(stage: Stage, game: GameFacts, own: OwnFacts) -> TableState:
    opening, now = game.opening, game.now
    state = partial(
        _at_table(stage, opening.terms, own),
        seats=_seats(opening.members, now.seats if now else opening.seats, game.presence, own),
        join_command=f"p2pspite resume {_addresses(own.hosts, own.port)[0]}",
        allows_votes=opening.version > 1,
        view=_view(game, now) if now else None,
        delay=_delay(stage, game, own),
        waiting_for=(game.convener,) if game.convener else (),
        ending=game.ending,
    )
    if now is None or game.ending:
        return state()
    return state(
        progress=(game.shuffles - now.shuffles_left, game.shuffles) if game.shuffles else None,
        window_left=game.window_left if len(now.window) > 1 and game.window_left else None,
        holds_left=now.holds_left,
        awaited=tuple(sorted(map(now.own_seat, now.awaited))),
        overdue=now.is_overdue,
        votes=tuple(
            (now.own_seat(peer), tuple(sorted(now.own_seat(p) for p in wish if p in now.members)))
            for peer, wish in sorted(now.votes.items())
            if peer in now.members
        ),
    )


def _view(game: GameFacts, now: Snapshot) -> View | None:
    view = None if now.gone.get(game.me) == "removed" else now.views.get(now.own_seat(game.me))
    return view if view is None or game.may_choose else view.without_moves


def _delay(stage: Stage, game: GameFacts, own: OwnFacts) -> str:
    away = {Presence.DROPPED, Presence.QUIT, Presence.ELSEWHERE}
    absent = [peer for peer, presence in sorted(game.presence.items()) if presence in away]
    if own.problem and absent and not game.ending and game.now and game.now.awaited:
        return own.problem
    if stage is not Stage.REJOINING:
        return ""
    name_of = game.opening.name_of
    elsewhere = [name_of(peer) for peer in absent if game.presence[peer] is Presence.ELSEWHERE]
    if elsewhere:
        return (
            f"{listed(elsewhere)} {'is' if len(elsewhere) == 1 else 'are'} at another table. "
            f"{_WAYS_OUT}"
        )
    if absent:
        names = listed([name_of(peer) for peer in absent])
        return f"Waiting for {names} to come back. {own.problem or _WAYS_OUT}"
    return "Back at the table: calling the other players."


def _seats(
    members: Sequence[Member],
    seats: Sequence[Seat],
    presence: Mapping[int, Presence],
    own: OwnFacts,
) -> tuple[SeatState, ...]:
    return tuple(
        _seat(
            name,
            bot=bot is not None,
            you=bot is None and members[peer].key == own.key,
            fingerprint="" if bot else fingerprint(members[peer].key),
            warning=""
            if bot
            else own.warnings.get((members[peer].key, members[peer].nickname), ""),
            presence=presence.get(peer, Presence.HERE),
            wins=own.wins.get((members[peer].key, name), 0),
        )
        for peer, name, bot in seats
    )


@lru_cache(1)
def _addresses(hosts: tuple[str, ...], port: int) -> tuple[str, ...]:
    """As they are typed, best first. A link-local IPv6 address is a last resort."""
    first, *rest = hosts
    others = [
        host for host in rest if not (":" in host and (ip := parse_ip(host)) and ip.is_link_local)
    ]
    addresses = (format_address((host, port)) for host in [first, *others[:MAX_OTHER_ADDRESSES]])
    # Double quotes are the ones that every system's shell takes.
    return tuple(f'"{address}"' if "[" in address else address for address in addresses)
