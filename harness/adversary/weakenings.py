"""Ways to take a safeguard out, to show that the schedules notice.

Each is a list of edits, as in the protocol's simulator. Where two guards stop one attack, both go.
"""

from harness.protocol.simulator.weakenings import edited
from p2pspite.lan.game import endings
from p2pspite.lan.lobby.joiner import JoinerLobby
from p2pspite.lan.lobby.offers import ReadingTime
from p2pspite.protocol.reporter import Reporter
from p2pspite.review import outcome
from p2pspite.storage.cache import Cache
from p2pspite.storage.record_index import RecordIndex
from p2pspite.tournament.entrant.entrant import Entrant
from p2pspite.tournament.organiser import organiser
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.organiser.referee import Referee
from p2pspite.tournament.results import findings, outcomes
from p2pspite.tournament.results.store import TournamentStore

_VOTES_ARE_FREE = (findings, "finding_in", "in r.plan.out", "in ()")
_ANY_RECORD_BINDS = """elif is_mine and not any(
        (found := __import__("p2pspite.storage.lan_record", fromlist="*").opening_of(path))
        and found.terms == deal.terms
        for path in (self._store.folder.parents[1] / "records").glob("*.spite")
    )"""

WEAKENINGS = {
    # To sign a new deal without her convicts, so that guard goes too.
    "all-players-sign": [
        _VOTES_ARE_FREE,
        (outcomes, "case_of", "each.is_signed_by_all", "True"),
    ],
    "records-are-compared": [
        (TournamentStore, "_compare", "held.game == new.game", "False"),
    ],
    "no-vote-without-a-ruling": [
        _VOTES_ARE_FREE,
        (Referee, "_follow", "in game.calls", "in ()"),
    ],
    "only-what-can-be-read-is-signed": [
        (organiser, "_is_short", "return max", "return True or max"),
        (Organiser, "_sign", "decode(decode(encode(signed), SignedEntry).body, LogEntry)", "entry"),
    ],
    "a-leaver-who-owes-is-awaited": [
        (Reporter, "snapshot", "replica.pool.leaving()", "frozenset(outlook.left)"),
        (endings, "is_alone", "set(now.members) - {me}", "set(now.members) - {me} - now.leaving"),
    ],
    "no-older-opening": [(JoinerLobby, "_start", "opening.version != NEWEST", "False")],
    "no-older-deal": [(Entrant, "_sit_down", "deal.version == NEWEST", "True")],
    "a-fed-game-binds-nobody": [(Entrant, "_sit_down", "elif is_mine", _ANY_RECORD_BINDS)],
    "a-ruling-outweighs-a-kept-move": [
        (outcomes, "_by_rank", "is_unanimous or not is_overruled", "True"),
    ],
    "the-end-is-final": [
        (TournamentStore, "_work_out", "is_endorsed(log, counted, dict(finish.endorsed))", "False"),
    ],
    "stats-compares-records": [
        (RecordIndex, "convicted_by", "return peers", "return set()"),
        (outcome, "outcome_of", "vouching = honest.", "return (record.height,)\n        honest."),
    ],
    "a-cheat-loses-in-stats": [
        (outcome, "outcome_of", "convicted.union(*(record.cheats for record in records))", "set()"),
    ],
    "time-to-read": [(ReadingTime, "_has_newcomer", "self._is_attended", "False")],
    "time-to-read-a-cup": [(Entrant, "__init__", "offers.TIME_TO_READ", "0")],
    "no-ruling-in-an-outage": [
        (Organiser, "_take_next_step", "is_cut_off = self.is_cut_off", "is_cut_off = False"),
    ],
    "stalling-loses": [(Referee, "_time", "is_waited_for and kind", "absent and kind")],
    "the-cache-is-checked": [
        (Cache, "get", "checksum == _checksum(key, stamp, answer)", "True"),
    ],
}


def weakened(name):
    return edited(WEAKENINGS[name])
