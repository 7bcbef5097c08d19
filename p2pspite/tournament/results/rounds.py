"""Whether a tournament has another round, and who meets whom in it."""

from collections.abc import Callable

from p2pspite.crypto.group import digest
from p2pspite.protocol.wire.opening import MAX_TOURNAMENT_ROUNDS
from p2pspite.tournament.log.entries import MAX_ROUNDS, Paired
from p2pspite.tournament.results.pairing import pair
from p2pspite.tournament.results.placing import may_sit_out
from p2pspite.tournament.results.store import TournamentStore

MAX_PLAY_OFFS = MAX_TOURNAMENT_ROUNDS - MAX_ROUNDS


def has_another_round(store: TournamentStore) -> bool:
    """After the charter's rounds come those of a play-off, while any who are tied is still in."""
    log = store.log
    beyond = len(log.rounds) - log.charter.rounds
    is_tied = any(number in log.active for number in store.ranking.tied)
    return beyond < 0 or bool(log.charter.plays_off and is_tied and beyond < MAX_PLAY_OFFS)


def next_round(store: TournamentStore) -> Callable[[], Paired]:
    """The search for it, which may be slow, and no longer needs the store."""
    log, ranking = store.log, store.ranking
    if log.is_play_off(len(log.rounds) + 1):
        # A knock-out. Any bye is for the one whom the other tie-breaks put first.
        points, earlier, rounds_left = dict.fromkeys(ranking.tied, 0), [], 1
        byes = [n for n in ranking.tied if n in log.active][:1]
    else:
        rows = [row for row in ranking.placings if row.entrant in log.active]
        lots = {n: digest("lot", log.id, each.key) for n, each in enumerate(log.entrants)}
        rows.sort(key=lambda row: (row.place, lots[row.entrant]))
        points = {row.entrant: row.points for row in rows}
        earlier = [log.seating(fixture) for fixture in log.fixtures()]
        byes = may_sit_out(log, store.results)
        rounds_left = log.charter.rounds - len(log.rounds)

    def search() -> Paired:
        tables, bye = pair(points, log.charter.table_size, earlier, byes, rounds_left)
        return Paired(tuple(tables), bye)

    return search
