"""Which guests get a seat in a lobby. The host decides, as seats come free."""

from collections.abc import Sequence

from p2pspite.protocol.opening import Member


class LentPlaces:
    def __init__(self) -> None:
        self.wanted: dict[bytes, tuple[str, ...]] = {}  # by lender
        self.last_game: dict[bytes, tuple[str, ...]] = {}
        self.barred: set[tuple[bytes, str]] = set()

    def kept_with(self, lenders: Sequence[bytes]) -> int:
        """The seats of last game's guests whose lenders have yet to sit down."""
        return sum(len(self.last_game.get(key, ())) for key in lenders)

    def less_the_gone(self, member: Member) -> Member:
        wanted = self._wanted_by(member)
        return member._replace(guests=tuple(name for name in member.guests if name in wanted))

    def waiting_with(self, member: Member, *, only_returning: bool) -> list[str]:
        waiting = (name for name in self._wanted_by(member) if name not in member.guests)
        returning = self.last_game.get(member.key, ())
        return [name for name in waiting if name in returning or not only_returning]

    def _wanted_by(self, member: Member) -> list[str]:
        names = self.wanted.get(member.key, ())
        return [name for name in names if (member.key, name) not in self.barred]
