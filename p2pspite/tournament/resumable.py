"""The tournaments that this account has yet to finish. Each is known by its id."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.lan.find.unfinished import UnfinishedGame, forget, unfinished_games
from p2pspite.lan.viewer import lending_id
from p2pspite.storage import home
from p2pspite.storage.identities import claim_identity, own_keys
from p2pspite.system import files
from p2pspite.tournament.entrant import ticket
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.signed_log import TournamentLog

_HANDED_OUT_FOR = 12 * 3600  # so long an organiser is offered one whose end some have not heard
_ID_LENGTH = 8


class UnfinishedTournament(NamedTuple):
    """A tournament that can be resumed, and this account's part in it."""

    folder: Path
    log: TournamentLog | None  # None if the log cannot be read
    key: bytes  # of this account's player in it; empty for an organiser whose log is unreadable
    is_organised: bool
    started: int  # its latest round or game

    @property
    def id(self) -> str:
        return self.folder.name.rpartition("-")[2][:_ID_LENGTH]

    @property
    def lending_id(self) -> str:
        return lending_id(self.log.id, self.key) if self.log and self.key else ""

    @property
    def title(self) -> str:
        return self.log.title if self.log else clean(self.folder.name)

    @property
    def players(self) -> list[str]:
        return [each.name for each in self.log.entrants if each.is_in] if self.log else []

    @property
    def is_free(self) -> bool:
        """Whether no other program on this account is in it as this player."""
        with suppress(SpiteError), claim_identity(self.key or None):
            return True
        return False

    def has(self, game: UnfinishedGame) -> bool:
        return _is_named_for(self.folder, game.tournament)

    def __str__(self) -> str:
        return f"Go on {'organising' if self.is_organised else 'playing in'} {self.title}"


def unfinished_tournaments() -> list[UnfinishedTournament]:
    """Newest first. One is listed for as long as a set-up, a ticket or a journal names it."""
    parent, keys, found = home.home() / "tournaments", own_keys(), []
    games = [(game.tournament, game.setup.key) for game in unfinished_games() if game.setup]
    for name in {path.name.partition(".")[0] for path in parent.glob("*-*")}:
        folder, log, setup = parent / name, None, disk.setup_path(parent / name)
        players = [key for key in keys if ticket.ticket_path(folder, key).exists()]
        players += [key for id_, key in games if _is_named_for(folder, id_) and key in keys]
        if not (players or setup.exists()):
            continue
        with suppress(SpiteError):
            log = disk.read_log(folder)
        dated = (folder / disk.LOG_NAME, setup, parent)
        changed = int(next(path for path in dated if path.exists()).stat().st_mtime)
        is_over, owner = log and log.is_over, log.charter.owner if log else b""
        if setup.exists() and not (is_over and time.time() - changed > _HANDED_OUT_FOR):
            found.append(UnfinishedTournament(folder, log, owner, True, changed))
            players = [key for key in players if key != owner] if log else []
        for key in () if is_over else dict.fromkeys(players):
            found.append(UnfinishedTournament(folder, log, key, False, changed))
    return sorted(found, key=lambda each: (each.started, each.id, each.is_organised), reverse=True)


def resumable_tournaments() -> list[UnfinishedTournament]:
    return [each for each in unfinished_tournaments() if each.is_free]


def forget_tournament(tournament: UnfinishedTournament) -> None:
    """It is offered no more. Its folder and its records are kept."""
    folder = tournament.folder
    with claim_identity(tournament.key or None), home.writing(folder):
        ticket.forget_ticket(folder, tournament.key)
        if tournament.is_organised:
            files.remove(disk.setup_path(folder))
    for game in unfinished_games():
        is_its_own = game.setup and (tournament.is_organised or game.setup.key == tournament.key)
        if tournament.has(game) and is_its_own:
            with suppress(SpiteError):
                forget(game)


def _is_named_for(folder: Path, tournament: bytes) -> bool:
    return bool(tournament) and folder.name.endswith(tournament.hex()[:16])
