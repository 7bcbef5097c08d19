"""In a tournament, and at none of its tables."""

from p2pspite.lan.activity import Activity
from p2pspite.lan.viewer import Viewer
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.protocol.wire.opening import Terms
from p2pspite.session.states import Stage, Standings
from p2pspite.session.table import Table


class Resting(Activity):
    """What an entrant is busy with between its games."""

    def __init__(self, terms: Terms) -> None:
        self._table = Table(terms.table, terms.rules, terms)

    @property
    def stage(self) -> Stage:
        return Stage.STANDINGS

    def state(self, viewer: Viewer) -> Standings:
        return Standings(own=viewer.own, table=self._table, trouble=viewer.problem or "")

    def admit(self, key: bytes) -> Admission:
        raise Refused("This player is between a tournament's games.")
