"""The page of games and ratings."""

import shutil

from harness.bots.workshop import SAMPLES
from harness.web.client import Client


def test_it_explains_the_ratings_and_names_a_damaged_record(site, room):
    (records := room.folder / "bob" / "records").mkdir(parents=True)
    shutil.copy(SAMPLES / "local-record-v2.spite", records)
    (records / "torn.spite").write_bytes(b"p2p")
    owner = Client(site()).do("Statistics and ratings")
    owner.wait_for("or delete it")
    for words in ("starts at 1000", '"Ann (you)", "895"', "torn.spite"):
        assert words in owner.text
    owner.do("Close").do("Recent games").wait_for("Ann left")


def test_a_replay_shows_every_pile(site, room):
    (records := room.folder / "bob" / "records").mkdir(parents=True)
    shutil.copy(SAMPLES / "local-record-v2.spite", records)
    owner = Client(site()).do("Recent games")
    owner.do("Replay").wait_for("Move 0 of")
    owner.do("Menu").do("Every pile").wait_for("Next to be drawn")
    assert "Ann's stack" in owner.text
