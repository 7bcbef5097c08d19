"""Real processes on a LAN of network namespaces, which are given no address."""

import json
import subprocess
from functools import partial

import pytest

from harness.players import P2PSPITE

# Each of the sixteen checks all 32 records, and most of that work is a shuffle's, card by card.
FEW_CARDS = """
complete_at = 4
wild_never = [1, 2, 4]
stack_size = 4
opening_hand = 1
hand_size = 2
turn_limit = 4
deck = { numbers = 4 }
second_deck = {}
"""


@pytest.mark.timeout(600)
def test_sixteen_agree_though_an_entrant_and_the_organiser_are_killed(room, make_lan):
    lan = make_lan(16)
    room.rules_file.write_text(FEW_CARDS)
    plan = ["--players", 16, "--rounds", 4, "--pace", 0.02, "--rules", room.rules_file]
    plan.append("--no-play-off")

    def start(machine):
        words = ["join"] if machine else ["host", *plan]
        return room.start(f"p{machine}", "tournament", *words, popen=partial(lan.popen, machine))

    players = [start(0)]
    players[0].wait_for("listening")
    players += map(start, range(1, 16))
    for machine, round_ in ((5, 2), (0, 3)):
        players[machine].wait_for("round", n=round_)
        players[machine].wait_until(lambda p=players[machine], n=round_: len(p.all("dealt")) == n)
        players[machine].kill()
        players[machine] = start(machine)
    for player in players:
        assert player.finish() == 0, player.said
    standings = [player.events[-1] for player in players]
    final = standings[0]["players"]
    assert all(each["players"] == final and not each["rulings"] for each in standings)
    assert [row["games"] for row in final] == [4] * 16
    rounds = players[1].all("round")
    assert len({frozenset(table) for each in rounds for table in each["tables"]}) == 32
    for number, player in list(enumerate(players))[6:]:
        games = zip(player.all("dealt"), player.all("result"), strict=True)
        wins = sum(dealt["seat"] == result["winner"] for dealt, result in games)
        (row,) = (row for row in final if row["name"] == f"p{number}")
        assert (row["points"], row["wins"]) == (wins, wins)
    offline = [*P2PSPITE, "tournament", "standings", standings[5]["folder"], "--json"]
    assert json.loads(subprocess.run(offline, capture_output=True, check=True).stdout) == final
