"""The LAN games that can be resumed: listing them, taking one up, and forgetting one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean, listed
from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.protocol.commands import MakeRecord
from p2pspite.protocol.events import Recorded
from p2pspite.protocol.node import Node
from p2pspite.protocol.wire.opening import Opening
from p2pspite.storage import home
from p2pspite.storage.identities import IdentityInUse, IdentityUnavailable, claim_identity
from p2pspite.storage.invitations import forget_table
from p2pspite.storage.journal import SeatSetup, journal_paths, read_records, read_setup
from p2pspite.storage.lan_record import keep_record
from p2pspite.system import files

_ID_LENGTH = 8


class NothingToResume(SpiteError):
    def __init__(self) -> None:
        super().__init__("You have no unfinished game. Run `p2pspite` to start one.")


class UnfinishedGame(NamedTuple):
    """One player's journal. `opening` and `setup` are None if it cannot be read."""

    id: str
    path: Path
    started: int
    setup: SeatSetup | None = None
    opening: Opening | None = None

    @property
    def table(self) -> str:
        return self.opening.terms.table if self.opening else "(cannot be read)"

    @property
    def players(self) -> list[str]:
        return [seat.name for seat in self.opening.seats] if self.opening else []

    @property
    def tournament(self) -> bytes:
        return self.opening.terms.tournament if self.opening else b""

    def __str__(self) -> str:
        return f"{self.table}: {listed(self.players)}"


def unfinished_games() -> list[UnfinishedGame]:
    """Newest first. Where one account has two seats in a game, each id ends with its key."""
    found = []
    for path in journal_paths():
        with suppress(OSError):
            found.append(_read(path))
    found.sort(key=lambda game: game.started, reverse=True)
    uses = Counter(game.id for game in found)
    return [
        game._replace(id=f"{game.id}-{fingerprint(game.setup.key)[:4]}")
        if uses[game.id] > 1 and game.setup
        else game
        for game in found
    ]


def resumable_games() -> list[UnfinishedGame]:
    """Those that can be read, and whose identity no other program is using.

    A tournament's game is not among them, as it comes back with its tournament.
    """
    games = []
    for game in unfinished_games():
        with suppress(SpiteError), ExitStack() as held:
            games += [] if game.tournament else [take_up([game], held)[0]]
    return games


def games_with_id(wanted: str) -> list[UnfinishedGame]:
    """Each of this account's seats in that game, unless the id names one."""
    wanted = wanted.strip().lower()
    if games := [each for each in unfinished_games() if wanted in (each.id, each.id[:_ID_LENGTH])]:
        return games
    raise UsageError(
        f"No unfinished game has the id `{clean(wanted, 40)}`. `p2pspite resume --list` shows them."
    )


def take_up(
    games: Sequence[UnfinishedGame], held: ExitStack
) -> tuple[UnfinishedGame, SeatSetup, Identity]:
    """The first that can be resumed. Its identity is this program's until `held` is closed."""
    refusal: SpiteError | None = None
    for game in games:
        try:
            setup = game.setup or read_setup(game.path)
            return game, setup, held.enter_context(claim_identity(setup.key))
        except SpiteError as error:
            refusal = refusal or error
    if isinstance(refusal, IdentityUnavailable):
        raise SpiteError(f"Your unfinished game cannot be resumed here. {refusal}")
    raise refusal or NothingToResume()


def forget(game: UnfinishedGame, identity: Identity | None = None) -> Path:
    """Gives its record. A journal from which none can be made is set aside, and given instead."""
    with ExitStack() as held:
        if game.setup and not identity:
            try:
                identity = held.enter_context(claim_identity(game.setup.key))
            except IdentityInUse:
                raise
            except SpiteError:
                pass  # a record needs no key, except to seal it
        record = _record_of(game, identity)
        with home.writing(game.path):
            if not (record and game.setup):
                files.rename(game.path, aside := game.path.with_suffix(".unreadable"))
                return aside
            kept = keep_record(game.setup.record_name, record)
            files.remove(game.path)
            forget_table(game.setup.evening)
            return kept


def _record_of(game: UnfinishedGame, identity: Identity | None) -> bytes | None:
    if game.opening:
        with suppress(SpiteError):
            node = Node(game.opening, identity, read_records(game.path), is_resumed=True)
            events = node.command(MakeRecord(), clock.now())
            return next(event.data for event in events if isinstance(event, Recorded))
    return None


def _read(path: Path) -> UnfinishedGame:
    try:
        opening = Opening((setup := read_setup(path)).opening)
    except SpiteError:
        return UnfinishedGame(clean(path.stem.lower(), _ID_LENGTH), path, int(path.stat().st_mtime))
    return UnfinishedGame(opening.game_id.hex()[:_ID_LENGTH], path, setup.started, setup, opening)
