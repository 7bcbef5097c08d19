"""Founding a tournament or bringing it back, and running its organiser and its bots."""

import asyncio
import secrets
from collections.abc import Awaitable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import MAX_TABLE_NAME, clean
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.protocol.opening import Terms, read_name
from p2pspite.protocol.summary import terms_id
from p2pspite.storage.identities import IdentityInUse, IdentityUnavailable, claim_identity
from p2pspite.tournament.books import Books
from p2pspite.tournament.entrant import Entrant
from p2pspite.tournament.entries import NO_PARENT, Charter, SignedEntry
from p2pspite.tournament.organiser import Organiser, organiser_identity
from p2pspite.tournament.tournament_folder import STALE_AFTER, read_setup, stored_tournaments


@dataclass(frozen=True)
class TournamentPlan:
    terms: Terms
    players: int
    rounds: int
    table_size: int
    plays: bool = True  # whether the organiser does
    is_new: bool = False  # even if the same one is unfinished

    def is_that_of(self, charter: Charter) -> bool:
        shape = charter.players, charter.rounds, charter.table_size
        same_terms = terms_id(Terms.from_wire(charter.terms, NEWEST)) == terms_id(self.terms)
        return same_terms and shape == (self.players, self.rounds, self.table_size)


def plan_for(
    options: TableOptions,
    players: int,
    rounds: int | None,
    table_size: int,
    *,
    plays: bool = True,
    is_new: bool = False,
) -> TournamentPlan:
    """By default it has enough rounds for one player to be left unbeaten."""
    options.rules.check_seats(table_size)
    if len(options.bots) + plays > players:
        raise UsageError(f"You and your bots are {len(options.bots) + plays}. Raise --players.")
    title = clean(options.table or "", MAX_TABLE_NAME) or f"{read_name(options.nickname)}'s cup"
    rounds = rounds or max(3, (players - 1).bit_length())
    return TournamentPlan(options.terms(title), players, rounds, table_size, plays, is_new)


def unfinished_plan(options: TableOptions) -> tuple[TournamentPlan, TableOptions] | None:
    """The newest that this account was organising, and that no program is running."""
    for _, bulletin in stored_tournaments(within=STALE_AFTER):
        charter, setup = bulletin.charter, read_setup(bulletin)
        if setup:
            with suppress(SpiteError), claim_identity(charter.owner):
                shape = charter.players, charter.rounds, charter.table_size
                options.registry.restore(setup.stored_bots)
                chosen = replace(options, code=setup.code, bots=setup.bots)
                return TournamentPlan(bulletin.terms, *shape, setup.plays), chosen
    return None


def found_or_resume(plan: TournamentPlan, held: ExitStack) -> tuple[Identity, SignedEntry]:
    """The owner's identity is this program's until `held` is closed."""
    for _, bulletin in () if plan.is_new else stored_tournaments(within=STALE_AFTER):
        charter = bulletin.charter
        if (read_setup(bulletin) or not bulletin.is_over) and plan.is_that_of(charter):
            with suppress(IdentityUnavailable):  # it is somebody else's
                try:
                    owner = held.enter_context(claim_identity(charter.owner))
                except IdentityInUse as error:
                    raise SpiteError(f"{error} For a second tournament, add --new.") from None
                if organiser_identity(owner, charter.nonce).key == charter.organiser:
                    return owner, bulletin.log[0]
    owner, nonce = held.enter_context(claim_identity()), secrets.token_bytes(32)
    signer, shape = organiser_identity(owner, nonce), (plan.players, plan.rounds, plan.table_size)
    charter = Charter(signer.key, owner.key, nonce, plan.terms.to_wire(NEWEST), *shape)
    return owner, SignedEntry.by(signer, NO_PARENT, charter)


def bot_courses(
    owner: Identity, books: Books, organiser: Organiser, options: TableOptions, bots: Sequence[str]
) -> list[Awaitable[None]]:
    """Each is an entrant like any other, with a key that is the same after a crash."""

    async def play(number: int, bot: str) -> None:
        own = replace(options, nickname=bot, autoplay=bot, unattended=True, announce=False)
        life = Lifecycle(replace(own, record=None), "", lambda *news: None)
        entrant = Entrant(life, books, organiser.addresses, plays=True)
        entrant.is_bot = entrant.is_organisers = True
        seed = digest("tournament bot", owner.seed, books.bulletin.id, bytes([number]))
        with suppress(SpiteError):  # the others hear of it as of any entrant who has gone
            await life.online(Identity(seed), entrant.run)
        await asyncio.Future()

    return [play(number, bot) for number, bot in enumerate(bots)]
