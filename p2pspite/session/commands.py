"""What a person can ask of a session. `Session.do` carries one out, or raises its refusal."""

from typing import Any, ClassVar, NoReturn

from msgspec import Struct

from p2pspite.common.errors import SpiteError
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.rules import Move, Rules


class Command(Struct, frozen=True):
    """A wish, as data. `refusal` is the answer wherever it has no use."""

    refusal: ClassVar[str] = "That cannot be done now."

    def refuse(self) -> NoReturn:
        raise SpiteError(self.refusal)


class Choose(Command, frozen=True):
    """Make one of `view.legal`. Out of turn a Spite waits for the window to close."""

    refusal = "No game is being played."
    move: Move


class Cancel(Command, frozen=True):
    """Take back the move that is chosen, and still waits."""

    refusal = "No move of yours is waiting."


class Hold(Command, frozen=True):
    """Keep the Spite window open a while longer."""

    refusal = "There is no Spite window to hold just now."


class Skip(Command, frozen=True):
    """Let the bots move at once, up to this player's next decision."""

    refusal = "There is nothing to skip: only bots on this machine can be hurried."


class Pause(Command, frozen=True):
    """Stop the bots on this machine while the person reads, or let them go on."""

    is_paused: bool


class Undo(Command, frozen=True):
    refusal = "Moves can be taken back only against bots, as far as the last revealed card."


class Autoplay(Command, frozen=True):
    """Hand this seat to a bot, or with None take it back."""

    refusal = "This game is yours to play."
    bot: str | None


class HandOver(Command, frozen=True):
    """Have a waiting guest play one of this machine's seats, for the rest of the game."""

    refusal = "That needs a game in play, and a guest of this machine who waits for a seat."
    seat: int
    guest: str


class Vote(Command, frozen=True):
    """Vote to go on without these seats. No seats withdraws the vote."""

    refusal = "You can vote only at a LAN table, in a seat of your own machine."
    seats: tuple[int, ...]


class SendChat(Command, frozen=True):
    refusal = "You can chat once you have a seat at a LAN table."
    text: str


class Rename(Command, frozen=True):
    refusal = "You can change your name in a lobby, before the deal."
    nickname: str


class PickPartner(Command, frozen=True):
    """With no name, the shuffle gives them one."""

    refusal = "You can pick a partner in the lobby, when the rules have partners."
    name: str


class Uncover(Command, frozen=True):
    """Show one person's hand on a shared screen, or with None cover it."""

    refusal = "That is for a game on one shared screen."
    seat: int | None


class Attend(Command, frozen=True):
    """Say whether the person can see their screen."""

    is_here: bool


class Leave(Command, frozen=True):
    """Give up the seat for good, and close."""


class Rematch(Command, frozen=True):
    """Play again at this table. One who has no seat gets in line for one."""

    refusal = "A rematch follows a game that was played to its end."


class NewMatch(Command, frozen=True):
    """Play again, with the score back at nothing."""

    refusal = Rematch.refusal


class Dismiss(Command, frozen=True):
    """End the session of one of this program's guests. A bot finishes their game."""

    name: str


class Note(Command, frozen=True):
    """Put a line in this player's own log."""

    text: str


class HostCommand(Command, frozen=True):
    """Given at a result, it opens the next lobby and is carried out there."""

    refusal = "Only the host of a table can do that, before the deal."


class AddBot(HostCommand, frozen=True):
    spec: str


class Remove(HostCommand, frozen=True):
    """By name, since seats move up when somebody leaves."""

    name: str
    fingerprint: str = ""  # so that a question lapses if the name passes to another player


class Configure(HostCommand, frozen=True):
    """Change one of the `TableSettings`."""

    name: str
    value: Any


class UseRules(HostCommand, frozen=True):
    rules: Rules


class UseLineup(HostCommand, frozen=True):
    """Against bots, it deals the next game."""

    lineup: Lineup


class Deal(HostCommand, frozen=True):
    """Start the game. An organiser starts the tournament."""


class WatchTable(Command, frozen=True):
    """Follow one of a round's tables, counted from 0. None goes back to the standings."""

    refusal = "Only a tournament's players have other tables to watch."
    table: int | None


class OrganiserCommand(Command, frozen=True):
    refusal = "Only the organiser of a tournament can do that."


class RuleOn(OrganiserCommand, frozen=True):
    """Settle a table that has no result."""

    table: int
    winner: str | None


class Drop(OrganiserCommand, frozen=True):
    name: str


class Finish(OrganiserCommand, frozen=True):
    """End the tournament with the results so far."""


def match_is_won(champion: str) -> SpiteError:
    return SpiteError(f"{champion} has won the match, so the next game starts a new match.")
