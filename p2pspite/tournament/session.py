"""A tournament as a front end sees it: a LAN session that goes from table to table."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.crypto.identity import Identity
from p2pspite.lan.options import TableOptions
from p2pspite.lan.session import LanSession
from p2pspite.net.addresses import Address, format_address
from p2pspite.net.discovery import FoundTable
from p2pspite.protocol.wire.opening import read_name
from p2pspite.session.news import Milestone, Notice
from p2pspite.storage.identities import IdentityInUse, claim_identity
from p2pspite.system.awake import stay_awake
from p2pspite.tournament.entrant.entrant import games_in
from p2pspite.tournament.entrant.machine import Part
from p2pspite.tournament.entrant.ticket import read_ticket
from p2pspite.tournament.hosting import TournamentPlan, bot_jobs, cautions_about, create_tournament
from p2pspite.tournament.lifecycle import TournamentLifecycle
from p2pspite.tournament.log.entries import SignedEntry
from p2pspite.tournament.log.folder import (
    OrganiserSetup,
    forget_setup,
    read_log,
    read_setup,
    setup_path,
    write_setup,
)
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.results.store import TournamentStore
from p2pspite.tournament.resumable import UnfinishedTournament
from p2pspite.tournament.searching import FoundTournament, find_tournament

_Course = Callable[[TournamentLifecycle], Awaitable[None]]


class TournamentSession(LanSession):
    """A peer's whole time in one tournament."""

    def __init__(self, options: TableOptions, doing: str, course: _Course) -> None:
        bots = [options.registry.admit(spec) for spec in options.bots]
        options.check_autoplay()
        self.life = TournamentLifecycle(replace(options, in_tournament=True, bots=bots), doing)
        super().__init__(self.life, partial(course, self.life))


def host_tournament(plan: TournamentPlan, options: TableOptions) -> TournamentSession:
    """A new one."""

    async def course(life: TournamentLifecycle) -> None:
        with ExitStack() as held:
            await _organise(life, *create_tournament(plan, held), plan.plays)

    return TournamentSession(options, "Opening the tournament.", course)


def resume_tournament(
    tournament: UnfinishedTournament,
    options: TableOptions,
    plan: TournamentPlan | None = None,
    hint: Address | None = None,
) -> TournamentSession:
    """All of it: its organiser, its bots and its games, with the settings that it began with.

    `plan` and `options` stand in for an organiser's set-up that is damaged. `hint` is where the
    organiser is now.
    """
    if not tournament.is_organised:
        return _go_on_playing(tournament, options, [hint] if hint else [])
    log, folder = tournament.log, tournament.folder
    try:
        log = log or read_log(folder)
    except SpiteError as error:
        raise SpiteError(
            f"{error} Or drop it: `p2pspite resume --forget {tournament.id}`."
        ) from None
    if setup := read_setup(folder):
        options.registry.restore(setup.stored_bots)
        options = replace(options, code=setup.code, bots=setup.bots)
    elif not plan:
        raise SpiteError(
            f"{setup_path(folder)} is damaged. To bring the tournament back, run "
            "`p2pspite tournament host` with the code and the bots that it had."
        )
    own = log.number_of(log.charter.owner)
    has_left = own is not None and log.entrants[own].has_withdrawn
    plays = (setup.plays if setup else bool(plan and plan.plays)) and not has_left
    notices = [f"{setup_path(folder)} was damaged, and is made afresh."] if not setup else []
    advice = " For a new one, add --new." if plan else ""
    notices += [f"Your tournament goes on, as it was set up.{advice}"]

    async def course(life: TournamentLifecycle) -> None:
        with ExitStack() as held:
            try:
                owner = held.enter_context(claim_identity(log.charter.owner))
            except IdentityInUse as error:
                raise SpiteError(f"{error} For a second tournament, add --new.") from None
            life.report(*map(Notice, notices))
            await _organise(life, owner, log.entries[0], plays)

    return TournamentSession(options, "Opening the tournament.", course)


def _go_on_playing(
    tournament: UnfinishedTournament, options: TableOptions, addresses: list[Address]
) -> TournamentSession:
    log = tournament.log
    with suppress(SpiteError):  # the entrant says so
        if ticket := read_ticket(tournament.folder, tournament.key):
            announce, addresses = (
                options.announce and ticket.announce,
                [*addresses, *ticket.addresses],
            )
            options = replace(options, code=options.code or ticket.code, announce=announce)
    for game, _ in games_in(log.id, tournament.key) if log else ():
        options.registry.restore(game.setup.bots if game.setup else [])

    async def course(life: TournamentLifecycle) -> None:
        if log:
            where = FoundTournament(log.entries[0], addresses)
        else:
            target = format_address(addresses[0]) if addresses else None
            where = await life.find(partial(find_tournament, target, options.code, "join"))
        with claim_identity(tournament.key) as me:
            await _take_part(life, await TournamentStore.open(where.charter), where, me)

    return TournamentSession(options, "Going back to the tournament.", course)


def join_tournament(
    target: str | FoundTable | None, options: TableOptions, *, plays: bool = True
) -> TournamentSession:
    """One who does not play follows the standings. With nobody at a screen, that is one look."""

    async def course(life: TournamentLifecycle) -> None:
        command = "join" if plays else "standings"
        where = await life.find(partial(find_tournament, target, options.code, command))
        store = await TournamentStore.open(where.charter)
        with ExitStack() as held:
            me = _own_identity(store.log, options.nickname, held) if plays else None
            await _take_part(life, store, where, me)

    return TournamentSession(options, "Looking for the tournament.", course)


async def _organise(
    life: TournamentLifecycle, owner: Identity, charter: SignedEntry, plays: bool
) -> None:
    store, options = await TournamentStore.open(charter), life.options
    stored = [options.registry.get(name).stored() for name in dict.fromkeys(options.bots)]
    write_setup(store.folder, OrganiserSetup(options.code, tuple(options.bots), plays, stored))
    cautions = cautions_about(options)
    life.organiser = organiser = Organiser(owner, store, options)

    async def play() -> None:
        await life.take_part(store, owner, organiser.addresses, Part(plays, is_organisers=True))
        await organiser.until_all_have_the_end()

    try:
        await organiser.listen()
        listening = Milestone({"event": "listening", "port": organiser.port})
        life.report(listening, *map(Notice, store.damage), *cautions)
        bots = bot_jobs(owner, store, organiser, options, life.report)
        await first_of(organiser.run(), play(), stay_awake(), *bots)
    finally:
        await organiser.close()
        if organiser.has_handed_out_the_end or store.log.offence:
            forget_setup(store.folder)


async def _take_part(
    life: TournamentLifecycle, store: TournamentStore, where: FoundTournament, me: Identity | None
) -> None:
    """With no identity it only follows the standings."""
    life.report(*map(Notice, store.damage))
    await life.take_part(store, me or Identity(), lambda: where.addresses, Part(plays=bool(me)))


def _own_identity(log: TournamentLog, nickname: str, held: ExitStack) -> Identity:
    """Where players share an account, each comes back as the one who has their name."""
    for entrant in log.entrants:
        if entrant.asked == read_name(nickname):
            with suppress(SpiteError):
                return held.enter_context(claim_identity(entrant.key))
    return held.enter_context(claim_identity())
