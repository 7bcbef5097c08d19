"""What a table's records and rulings come to. The order in which they came does not matter."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from p2pspite.common.shapes import encode
from p2pspite.crypto.identity import Identity, is_signed
from p2pspite.tournament.log.entries import FinishedAsVersion1, Fixture, RecordClaim
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.results.findings import RecordFinding, TableResult

Results = Mapping[Fixture, TableResult]
Pairs = dict[frozenset[RecordClaim], frozenset[int]]  # whom two records convict together

_RESULTS = "tournament results"


class Win(NamedTuple):
    """What the sound records of one game that have one winner show between them."""

    game: bytes
    winner: int | None
    points: int  # the most
    is_confirmed: bool
    is_unanimous: bool
    countersigners: frozenset[int]


class TableCase(NamedTuple):
    """All that a table's records show. Another record is of use only if it changes this."""

    convicted: frozenset[int] = frozenset()
    wins: frozenset[Win] = frozenset()
    # Who has closed each game, and whether by leaving. Another record may yet contradict that.
    closings: frozenset[tuple[bytes, int, bool]] = frozenset()


def case_of(log: TournamentLog, findings: Collection[RecordFinding], pairs: Pairs) -> TableCase:
    """To go on without somebody whom neither a proof nor a ruling has put out is a cheat too."""
    claims = {each.claim for each in findings}
    proven = frozenset[int]().union(
        *(each.cheats for each in findings), *(pairs[two] for two in pairs if two <= claims)
    )
    convicted, sound = set(proven), dict[tuple[bytes, int | None], list[RecordFinding]]()
    for each in findings:
        out = {*each.cheats, *log.ousted.get(each.claim.fixture, ())}
        convicted |= (usurpers := {voter for voter, victim in each.votes if victim not in out})
        if each.result and each.is_signed_by_all and not usurpers:
            sound.setdefault((each.game, each.result.winner), []).append(each)
    wins = (
        Win(
            game,
            winner,
            max(each.result.points for each in alike if each.result),
            any(each.is_confirmed for each in alike),
            any(each.is_unanimous for each in alike),
            frozenset[int]().union(*(each.countersigners for each in alike)),
        )
        for (game, winner), alike in sound.items()
    )
    closings = {(each.game, number, True) for each in findings for number in each.leavers}
    closings |= {(each.game, number, False) for each in findings for number in each.countersigners}
    return TableCase(frozenset(convicted), frozenset(wins), frozenset(closings))


def result_of(log: TournamentLog, fixture: Fixture, case: TableCase) -> TableResult | None:
    """A ruling or a later deal gives way only to a result that the losers have countersigned.

    It is enough if the one whom it would make the winner has. Without this rule a winner could
    keep the last move back, be paired as a loser, and show it later.
    """
    result = _by_rank(log, fixture, case)
    if result is None:
        return None
    games = log.games_at(fixture)
    barred = {result.winner, *case.convicted}
    if case.convicted:
        barred.add(None)  # not even a draw
    conceded = (
        w for w in case.wins if result.winner in w.countersigners and w.winner not in barred
    )
    first = min(
        conceded, key=lambda w: (w.game in games and games.index(w.game), w.game), default=None
    )
    return TableResult(first.winner, first.points) if first else result


def _by_rank(log: TournamentLog, fixture: Fixture, case: TableCase) -> TableResult | None:
    ruling, games = log.rulings.get(fixture), log.games_at(fixture)
    ousted, unplayed = log.ousted.get(fixture, {}), points_unplayed(log)
    standing: dict[int | None, tuple[tuple[int, bool], int]] = {}  # each winner's grade and points
    for game, winner, points, is_confirmed, is_unanimous, _ in case.wins:
        later_deals = len(games) - 1 - games.index(game) if game in games else 0
        is_overruled = ruling or winner in ousted or later_deals
        if winner not in case.convicted and (is_unanimous or not is_overruled):
            # No later deal undoes a game that all have countersigned.
            shown = (1 + later_deals if is_unanimous else 0, is_confirmed), points
            standing[winner] = max(shown, standing.get(winner, shown))
    clean = [number for number in log.seating(fixture) if number not in case.convicted]
    if len(clean) < 2:
        winner = next((n for n in clean if n in standing or n not in ousted), None)
        return TableResult(winner, max(unplayed, standing.get(winner, (None, 0))[1]))
    best = max((grade for grade, _ in standing.values()), default=None)
    if len(winners := [each for each in standing if standing[each][0] == best]) == 1:
        return TableResult(winners[0], standing[winners[0]][1])
    if ruling:
        return TableResult(ruling.winner if ruling.winner in clean else None, unplayed, True)
    return None


def results_of(
    log: TournamentLog, findings: Collection[RecordFinding], pairs: Pairs
) -> dict[Fixture, TableResult]:
    by_table: dict[Fixture, list[RecordFinding]] = {fixture: [] for fixture in log.fixtures()}
    for each in findings:
        by_table[each.claim.fixture].append(each)
    cases = {table: case_of(log, held, pairs) for table, held in by_table.items()}
    results = {table: result_of(log, table, case) for table, case in cases.items()}
    return {table: result for table, result in results.items() if result}


def named_as_version_1(finish: FinishedAsVersion1, findings: Collection[RecordFinding]) -> Results:
    """There, the records that were named decided each table on which they agreed."""
    count = Counter(fixture for fixture, *_ in finish.records)
    named = {(f, TableResult(winner, won)) for f, _, winner, won in finish.records if count[f] == 1}
    return {
        f: result
        for f, result in named
        if any((f, result) == (x.claim.fixture, x.result) for x in findings)
    }


def points_unplayed(log: TournamentLog) -> int:
    """For a bye, or a win by a ruling."""
    return log.terms.rules.points.win or 1


def endorse(entrant: Identity, log: TournamentLog, results: Results) -> bytes:
    return entrant.sign(_RESULTS, _text(log, results))


def endorsers(log: TournamentLog) -> set[int]:
    """The first round's players, less any who withdrew. An organiser could pack a later round."""
    return {n for n in log.placed_in(1) if not log.entrants[n].has_withdrawn}


def is_endorsed(log: TournamentLog, results: Results, signatures: Mapping[int, bytes]) -> bool:
    keys = {number: log.entrants[number].key for number in endorsers(log)}
    text = _text(log, results)
    agreed = sum(
        is_signed(keys[n], _RESULTS, text, signatures[n]) for n in keys.keys() & signatures
    )
    return 2 * agreed > len(keys)


def _text(log: TournamentLog, results: Results) -> bytes:
    return encode([log.id, len(log.rounds), sorted(results.items())])
