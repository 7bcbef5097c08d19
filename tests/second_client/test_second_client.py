import secrets

from harness.players import LOOPBACK, ON_LOOPBACK, Player
from harness.second_client.game import Game
from harness.second_client.identity import Identity
from harness.second_client.link import dial
from harness.second_client.lobby import sit_down
from harness.second_client.log import Log
from harness.second_client.record import read_record

# Few cards and low piles bring malice and reshuffles soon. The limits bound the time.
HOUSE_RULES = """
extends = "boxed"
complete_at = 6
stack_size = 5
deck = { numbers = 3 }
second_deck = { numbers = 1 }
moves_per_turn = 12
turn_limit = 20
"""


def test_a_client_written_from_the_specification_plays_a_whole_game(tmp_path):
    rules = tmp_path / "house.toml"
    rules.write_text(HOUSE_RULES)
    table = ["--seats", 2, "--pace", 0, "--no-announce", "--code", "fox", "--rules", rules]
    identity = Identity(secrets.token_bytes(32))
    # The random bot tries every kind of move.
    with Player(tmp_path / "host", ["host", *table, *ON_LOOPBACK], bot="random") as host:
        with dial(LOOPBACK, host.wait_for("listening")["port"], identity, "Fox") as link:
            seed = secrets.token_bytes(32)
            game = Game(Log(link, identity, sit_down(link, identity, "stranger", seed)), seed)
            game.play()
            closings = game.close()
        result = host.wait_for("result")
        assert host.finish() == 0

    assert result["digest"] == game.log.head.hex()
    assert result["confirmed"]
    assert (result["winner"], result["reason"]) == game.table.result
    assert [(event["seat"], event["move"]) for event in host.all("move")] == game.moves
    record = read_record(host.record())
    assert all(["closing", statement.raw] in record for statement in closings)
