"""Which tests are `slow`, and so left out of the quick tier, and which start first.

A test is quick unless a rule here or a mark of its own says otherwise. Modules are named by their
path less `test_` and `.py`, and each string holds several patterns.
"""

import os
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pytest

# These start processes, play whole evenings, or import large libraries.
SLOW_MODULES = """
    adversary/* fuzz/* packaging/* wine/* install learned_bot trained_policy
    arena/cluster arena/contest arena/fairness arena/handout arena/run arena/statistics
    arena/tuning
    bots/confinement bots/manual bots/programs bots/registry bots/seat bots/specs
    bots/builtin/every_bot
    cli/arena cli/bots cli/stats
    console/abilities console/lan console/lobby console/monkey console/plain console/review
    console/suspend console/terminal
    lan/cheats lan/coming_back lan/evenings lan/far_apart lan/journal lan/one_protocol lan/resume
    lan/stored_games lan/whole_games
    net/discovery net/doctor net/link net/listener net/namespaces
    protocol/blame protocol/cheats_playing protocol/cheats_restarting protocol/cheats_stalling
    protocol/comparing_records protocol/deciding protocol/dropouts protocol/fairness
    protocol/hostile_input protocol/secrecy protocol/signer protocol/simulator protocol/version_1
    protocol/waiting
    research/gymnasium research/openspiel research/pettingzoo research/spiel_cards
    research/spiel_tools review/habits review/history review/recorded rules/length
    second_client/second_client session/holdup_words
    system/processes system/sleep system/streams
    tournament/lies tournament/outages tournament/outcomes tournament/rounds tournament/sixteen
    tournament/stalling tournament/stored
    web/evening web/flights web/pages web/party web/phones web/sizes
"""
# Here the first case of each test is quick, and the rest repeat it on other deals or tables.
FIRST_CASE_ONLY = """
    bots/builtin/* console/drawing console/local_game engine/* lan/* protocol/* research/* review/*
    rules/partners rules/position_text rules/properties rules/public rules/view
"""
# Here each test plays a game or more, and only the first few are quick.
FIRST_TESTS_ONLY = "lan/game lan/queue lan/rematch lan/watchers protocol/cheats_dealing"
FIRST_FEW = 3
SLOW_FIXTURES = {"browser", "make_lan", "serve"}
# The few slow tests of modules that are otherwise quick, by how their names begin.
SLOW_TESTS = """
    a_bot_agrees_with a_code_keeps_strangers a_game_that_cannot_go_on a_host_told_to_stop
    a_lan_record_is_reviewed a_reader_that_goes_away a_record_is_not_refused_for
    a_ruling_blames_a_staller every_listed_move_applies fitting_lowers hidden_cards_change_no
    it_catches_up_late json_has_each_choice luck_and_play margins_endings one_can_play_on_from
    players_cannot_pass_off seats_go_round_in_turn shuffled_faces_are_uniform
    shuffles_keep_the_cards the_events_of_a_game the_organisers_page_drops the_other_presets_play
    the_score_is_the_same the_turn_search_finds the_winner_stays watch_json_prints
    whatever_a_host_sends an_evening_at_one_table[1]
"""
# Begun late, one of these would run on alone after the rest.
LONGEST = "tournament/sixteen web/evening web/party web/phones web/sizes lan/far_apart"

_FOLDER = Path(__file__).parent


@cache
def _is_among(path, patterns):
    name = Path(os.path.relpath(path, _FOLDER)).as_posix().replace("test_", "").removesuffix(".py")
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def _is_quick_tier(config):
    return config.getoption("markexpr") == "not slow"


def pytest_xdist_auto_num_workers(config):
    """More than the cores can run at once, where many tests wait on sockets and timers."""
    return min(os.cpu_count() or 1, 6) + (0 if _is_quick_tier(config) else 2)


def pytest_ignore_collect(collection_path, config):
    """The quick tier does not even import a slow module."""
    is_module = collection_path.name.startswith("test_")
    if is_module and _is_quick_tier(config) and _is_among(collection_path, SLOW_MODULES):
        return True
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    beginnings = tuple(f"test_{each}" for each in SLOW_TESTS.split())
    tests_in = defaultdict(set)
    for item in items:
        earlier = tests_in[item.path]
        if (
            _is_among(item.path, SLOW_MODULES)
            or (item.originalname in earlier and _is_among(item.path, FIRST_CASE_ONLY))
            or (len(earlier) >= FIRST_FEW and _is_among(item.path, FIRST_TESTS_ONLY))
            or SLOW_FIXTURES.intersection(item.fixturenames)
            or item.name.startswith(beginnings)
        ):
            item.add_marker(pytest.mark.slow)
        earlier.add(item.originalname)
    items[:] = _longest_first(items, getattr(config, "workerinput", {}).get("workercount", 1))


def _longest_first(items, workers):
    """Each worker starts with a stretch of the list, so each stretch gets some of the longest."""
    long = [item for item in items if _is_among(item.path, LONGEST)]
    rest = [item for item in items if not _is_among(item.path, LONGEST)]
    for left in range(workers, 0, -1):
        share, of_long = (len(long) + len(rest)) // left, len(long) // left
        yield from (*long[:of_long], *rest[: share - of_long])
        long, rest = long[of_long:], rest[share - of_long :]
