"""What a player can be busy with: finding a table, a lobby, a game, its result, or watching."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.viewer import Viewer
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.table_info import TableInfo
from p2pspite.protocol.wire.opening import Member
from p2pspite.session.commands import Command
from p2pspite.session.states import Stage, State


class Activity(ABC):
    """One stage's machine. The network and the player's commands go to the one in progress."""

    may_announce = False  # whether the table lets its players use mDNS

    @property
    @abstractmethod
    def stage(self) -> Stage: ...

    @abstractmethod
    def state(self, viewer: Viewer) -> State: ...

    @property
    def members(self) -> Sequence[Member]:
        return ()

    @property
    def guests_in_play(self) -> tuple[str, ...]:
        """This program's, who have hands that nobody else may be shown."""
        return ()

    @property
    def next_offer(self) -> Offer | None:
        """The table as its next lobby would show it, where no journal holds that."""
        return None

    def name_of(self, guest: str) -> str:
        """It has a number if another at the table is called the same."""
        return guest

    @property
    def misses_someone(self) -> bool:
        """Whether it is worth searching the network for a player."""
        return False

    @property
    def keeper(self) -> bytes | None:
        """The player who lists the table and keeps its seat queue."""
        return None

    @property
    def next_host(self) -> bytes | None:
        """Another player, to whose lobby this one's watchers should go."""
        return None

    # From the network

    def listing(self) -> TableInfo | None:
        """The table, if this player is the one to list it."""
        return None

    def is_playing(self, game: bytes) -> bool:
        return False

    def admit(self, key: bytes) -> Admission:
        """Raises Refused, with the reason."""
        raise Refused("This player is at no table.")

    def admit_watcher(self, key: bytes) -> Admission:
        if not self.members:
            raise Refused("This player is at no table.")
        return Admission.NEWCOMER

    def watchers_changed(self) -> None:  # noqa: B027
        """Someone may have come to wait for a seat, or gone."""

    def link_changed(self, key: bytes, up: bool) -> None:  # noqa: B027
        """A link to that peer has come or gone."""

    async def receive(self, key: bytes, data: bytes) -> None:  # noqa: B027
        """Waiting here slows a peer that sends too much, and nobody else."""

    # From this program's people

    def do(self, command: Command, guest: str | None) -> None:
        """From the player, or from the guest who is named."""
        command.refuse()

    def leave(self) -> bool:
        """Whether leaving takes more than closing the program, and has begun."""
        return False

    def hand_over(self, bot: str | None) -> None:  # noqa: B027
        """Called as the activity starts, and whenever the player's seat changes hands."""

    def see_guests(self, guests: Guests) -> None:  # noqa: B027
        """Called as the activity starts, and after each change among them."""
