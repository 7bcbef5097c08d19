"""Founding a tournament or bringing it back, and running its organiser and its bots."""

import asyncio
import re
import secrets
from collections.abc import Awaitable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.spec import read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import MAX_NAME, MAX_TABLE_NAME, clean
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.protocol.wire.opening import Terms, read_name
from p2pspite.session.news import Notice, Report
from p2pspite.storage.identities import claim_identity
from p2pspite.tournament.entrant.entrant import Entrant
from p2pspite.tournament.entrant.machine import Part
from p2pspite.tournament.log.entries import NO_PARENT, Charter, SignedEntry
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.organiser.organiser import Organiser, organiser_identity
from p2pspite.tournament.results.store import TournamentStore
from p2pspite.tournament.resumable import UnfinishedTournament, unfinished_tournaments

_RETRY_AFTER = 2.0


@dataclass(frozen=True)
class TournamentPlan:
    """The settings of a tournament that is to be hosted."""

    terms: Terms
    players: int
    rounds: int
    table_size: int
    plays: bool = True  # whether the organiser does
    plays_off: bool = True  # a tie for first place

    def is_that_of(self, log: TournamentLog) -> bool:
        charter = log.charter
        shape = charter.players, charter.rounds, charter.table_size
        same_terms = log.terms.to_wire() == self.terms.to_wire()
        return same_terms and shape == (self.players, self.rounds, self.table_size)


def plan_for(
    options: TableOptions,
    players: int,
    rounds: int | None,
    table_size: int,
    *,
    plays: bool = True,
    plays_off: bool = True,
) -> TournamentPlan:
    """By default it has enough rounds for one player to be left unbeaten."""
    if options.rules.partners:
        raise UsageError(
            "A tournament ranks single players, and pairs them afresh for each round, so it has "
            "no partners. Choose rules without them, or host a table."
        )
    options.rules.check_seats(table_size)
    if len(options.bots) + plays > players:
        raise UsageError(f"You and your bots are {len(options.bots) + plays}. Raise --players.")
    title = clean(options.table or "", MAX_TABLE_NAME) or f"{read_name(options.nickname)}'s cup"
    rounds = rounds or max(3, (players - 1).bit_length())
    return TournamentPlan(options.terms(title), players, rounds, table_size, plays, plays_off)


def left_unfinished(plan: TournamentPlan) -> UnfinishedTournament | None:
    """The newest that this account was organising, whatever its settings, if anyone waits for it.

    One that is over, has no round yet or is running elsewhere is meant only by its own settings.
    """
    for each in unfinished_tournaments():
        log = each.log
        if each.is_organised and (not log or plan.is_that_of(log)):
            return each
        if each.is_organised and log and not log.is_over and each.is_free:
            others = [line for line in log.entrants if line.key != each.key and line.is_in]
            if log.rounds or not all(line.is_bot for line in others):
                return each
    return None


def create_tournament(plan: TournamentPlan, held: ExitStack) -> tuple[Identity, SignedEntry]:
    """The owner's identity is this program's until `held` is closed."""
    owner, nonce = held.enter_context(claim_identity()), secrets.token_bytes(32)
    signer, shape = organiser_identity(owner, nonce), (plan.players, plan.rounds, plan.table_size)
    charter = Charter(signer.key, owner.key, nonce, plan.terms.to_wire(), *shape, plan.plays_off)
    return owner, SignedEntry.by(signer, NO_PARENT, charter)


def bot_jobs(
    owner: Identity,
    store: TournamentStore,
    organiser: Organiser,
    options: TableOptions,
    report: Report,
) -> list[Awaitable[None]]:
    """Each is an entrant like any other, with a key that is the same after a crash."""

    async def play(number: int, bot: str) -> None:
        name = _name_in_the_standings(options.registry.get(bot))
        own = replace(options, nickname=name, autoplay=bot, unattended=True, announce=False)
        me = Identity(digest("tournament bot", owner.seed, store.log.id, bytes([number])))
        told = ""
        while not store.log.is_over:
            life = Lifecycle(replace(own, record=None), "")
            entrant = Entrant(life, store, me, organiser.addresses, Part(True, True, is_bot=True))
            try:
                await life.online(me, entrant.run)
            except SpiteError as error:  # such as a full disk
                if told != (told := f"Your bot {bot} has stopped, and keeps trying. {error}"):
                    report(Notice(told))
                await asyncio.sleep(_RETRY_AFTER)
        await asyncio.Future()

    return [play(number, bot) for number, bot in enumerate(options.bots)]


def _name_in_the_standings(bot: BotEntry) -> str:
    """As in the arena, its label or else its spec. Of a long path, the file and its folder."""
    if not bot.spec or read_spec(bot.spec).label:
        return bot.name
    names = (bot.spec, "/".join(re.split(r"[/\\ ]+", bot.spec)[-2:]))
    return next((name for name in names if len(name) <= MAX_NAME), bot.name)


def cautions_about(options: TableOptions) -> list[Notice]:
    """For an organiser whose bots could read each other's hands."""
    if all(options.registry.get(bot).builtin for bot in options.bots):
        return []
    from p2pspite.bots.confinement import TRUSTED_IN_WORDS, gaps_in_words
    from p2pspite.bots.process import confinement_gaps

    if options.registry.confinement.trust:
        return [Notice(TRUSTED_IN_WORDS)]
    return [Notice(gaps_in_words(gaps))] if (gaps := confinement_gaps()) else []
