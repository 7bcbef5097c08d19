"""Tie-breaks, play-offs and byes, from results that are written down."""

from harness.tournament.forging import Desk
from p2pspite.session.standings import TieBreak
from p2pspite.tournament.log.entries import Fixture, Paired
from p2pspite.tournament.results.findings import TableResult
from p2pspite.tournament.results.placing import may_sit_out, rank


def event(tmp_path, names, *rounds, regular=None):
    """In a round, `ab` is a win for a, `ab!` one by a ruling, `ab=` a draw, and `a` a bye."""
    desk, results = Desk(tmp_path, names, rounds=regular or len(rounds), size=2), {}
    for number, games in enumerate(map(str.split, rounds), 1):
        bye = next((names.index(game) for game in games if len(game) == 1), None)
        games = [game for game in games if len(game) > 1]
        desk.sign(Paired(tuple(tuple(map(names.index, game[:2])) for game in games), bye))
        for table, game in enumerate(games):
            winner = None if "=" in game else names.index(game[0])
            results[Fixture(number, table)] = TableResult(winner, 1, "!" in game)
    return desk.log, results


def places(log, results):
    rows = rank(log, results).placings
    return " ".join(f"{row.place}{log.entrants[row.entrant].name}" for row in rows)


def test_of_two_who_are_level_the_one_who_beat_the_other_comes_first(tmp_path):
    cup = event(tmp_path, "abcd", "ba dc", "ac bd", "ad cb")
    assert places(*cup) == "1b 2a 3d 4c"
    assert rank(*cup)[1:] == ([], TieBreak.ENCOUNTER)


def test_three_who_beat_each_other_in_a_ring_share_a_place_and_are_played_off(tmp_path):
    rounds = "ab cd", "bc ad", "ca bd"
    cup = event(tmp_path, "abcd", *rounds)
    assert (places(*cup), rank(*cup).tied) == ("1a 1b 1c 4d", [0, 1, 2])
    assert rank(*event(tmp_path, "abcd", *rounds, "cb= a", regular=3)).tied == [0, 1, 2]
    assert rank(*event(tmp_path, "abcd", *rounds, "cb a", regular=3)).tied == [0, 2]
    cup = event(tmp_path, "abcd", *rounds, "cb a", "ca", regular=3)
    assert (places(*cup), rank(*cup).decided_by) == ("1c 2a 3b 4d", TieBreak.PLAY_OFF)
    assert [row.points for row in rank(*cup).placings] == [2, 2, 2, 0]


def test_a_play_off_among_others_than_those_who_are_tied_counts_for_nothing(tmp_path):
    for play_off in ("ab", "da bc"):
        cup = event(tmp_path, "abcd", "ab cd", "bc ad", "ca bd", play_off, regular=3)
        assert places(*cup) == "1a 1b 1c 4d"


def test_where_not_all_have_met_one_win_among_them_decides_nothing(tmp_path):
    cup = event(tmp_path, "abcdef", "ab cd ef", "bd fc ea=")
    assert len(rank(*cup).tied) == 5


def test_one_who_has_won_by_a_ruling_has_no_bye_while_another_can(tmp_path):
    assert may_sit_out(*event(tmp_path, "abcde", "ab! cd e")) == [1, 2, 3]
    assert may_sit_out(*event(tmp_path, "abc", "ab! c", "ac! b")) == [0]
