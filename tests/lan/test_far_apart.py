"""The manual's two recipes for friends elsewhere."""

import pytest

from harness.net.far_apart import HOMES, forwarded_port, players_in, round_trip, seat, vpn
from harness.net.internet import ONE_WAY, Internet, has_vpn
from harness.players import verdict_on

with_vpn = pytest.mark.skipif(not has_vpn(), reason="needs wireguard-go and wireguard-tools")


@pytest.mark.parametrize("recipe", [forwarded_port, pytest.param(vpn, marks=with_vpn)])
def test_three_homes_finish_a_game_though_the_host_and_a_guest_crash(make_lan, tmp_path, recipe):
    (rules := tmp_path / "short.toml").write_text("turn_limit = 15\n")
    address = recipe(internet := Internet(make_lan(2 * HOMES)))
    with players_in(internet, tmp_path) as start:
        players = seat(start, address, "--rules", rules)
        assert round_trip(internet, address) >= 2 * ONE_WAY
        for home, move in ((2, 2), (0, 6)):
            players[home].wait_for("move", n=move)
            players[home].kill()
            players[home] = start(home, "resume")
        assert [player.finish() for player in players] == [0] * HOMES
    results = [player.wait_for("result") for player in players]
    assert results[0]["confirmed"] and results == [results[0]] * HOMES
    assert verdict_on(players[1].record())["digest"] == results[0]["digest"]
