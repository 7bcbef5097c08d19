"""Whether a LAN game has ended for this peer, and how."""

from p2pspite.lan.snapshot import Snapshot
from p2pspite.protocol.opening import Opening
from p2pspite.session.base import Ending
from p2pspite.text import listed

# How long to stay after the end, for others to hear of it and to hand over their keys.
LINGER = 20.0
LINGER_FOR_LOST = 8.0
LINGER_WITH_PROOF = 1.5


def ending_of(opening: Opening, me: int, now: Snapshot, despaired_of: set[int]) -> Ending | None:
    """`despaired_of` are the peers for whom a seat with nobody at it will wait no longer."""
    digest = now.position.parent.hex()
    if now.has_left:
        return Ending(None, "left", "You left the game.", digest)
    if me not in now.members:
        return Ending(None, "removed", "The others voted to go on without you.", digest)
    if now.result:
        return Ending(now.result.winner, now.result.reason, digest=digest)
    suspects = [peer for peer in now.cheats if peer in now.members]
    stuck = despaired_of and not now.can_go_on_without([*despaired_of, *suspects])
    if now.deadlocked or (stuck and suspects):
        words = f"{now.cheats[suspects[0]].accusation(opening)} The game cannot go on."
        return Ending(None, "cheat", words, digest, culprit=now.own_seat(suspects[0]))
    if stuck:
        names = listed([opening.name_of(peer) for peer in sorted(despaired_of)])
        words = f"Gave up waiting for {names}. If they come back, run `p2pspite resume`."
        return Ending(None, "abandoned", words, digest)
    return None


def time_to_linger(now: Snapshot, gone_home: set[int]) -> float:
    if now.has_left or not now.result:
        return LINGER_WITH_PROOF if now.deadlocked else 0.0
    owing = set(now.members) - now.keys_from - now.leaving - gone_home
    return LINGER if owing & now.reachable else LINGER_FOR_LOST if owing else 0.0
