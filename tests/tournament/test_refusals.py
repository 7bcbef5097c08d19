"""What a tournament's people cannot do, and whom its programs turn away."""

import asyncio
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from harness.lan.room import playing, refusal
from harness.tournament.club import SCRIPT, enter, in_round, one_result, organise, resume
from harness.tournament.forging import Desk
from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.net.dial import dial
from p2pspite.net.link import Refused, Role
from p2pspite.session import commands
from p2pspite.tournament.links.exchange import Exchange
from p2pspite.tournament.links.messages import Seated
from p2pspite.tournament.organiser.organiser import Organiser


def refuses(words, call, *arguments, **chosen):
    with pytest.raises(SpiteError, match=words):
        call(*arguments, **chosen)


@playing
async def test_a_tournament_that_cannot_be_played_is_not_opened(hall):
    refuses("are for 2 to", organise, hall, 8, size=hall.rules.most_seats + 1)
    refuses("Raise --players", organise, hall, 3, bots=("greedy",) * 3)
    refuses("nobody", organise, hall, 3, autoplay="nobody")


@playing
async def test_each_command_that_cannot_be_obeyed_says_why(hall):
    organiser = organise(hall, 4, plays=False)
    seats = [enter(hall, name) for name in ("ann", "bob", "cy", "dee")]
    org, ann = organiser.session, seats[0].session
    refuses("other tables to watch", ann.do, commands.WatchTable(0))
    refuses("Only a player or the organiser", ann.lend, "kid")
    await seats[0].until(lambda: seats[0].state.view)
    refuses("once your own game is over", ann.do, commands.WatchTable(1))
    refuses("names are fixed", ann.do, commands.Rename("anne"))
    refuses("are fixed", org.do, commands.Configure("pace", 1))
    refuses("once you have a seat", org.do, commands.SendChat("hello"))
    refuses("No game is being played", org.do, commands.WatchTable(2))
    refuses("has started", org.do, commands.Deal())
    refuses("no such table", org.do, commands.RuleOn(2, None))
    refuses("Give a player's name", org.do, commands.Drop("eve"))
    first, second = (table.names for table in organiser.state.tournament.tables)
    refuses("That player is not at that table", org.do, commands.RuleOn(0, second[0]))
    for seat in seats:
        if seat.session.nickname in first:
            seat.session.do(commands.Autoplay("greedy"))
    await organiser.until(lambda: organiser.state.tournament.tables[0].outcome)
    refuses("no ruling can change", org.do, commands.RuleOn(0, None))
    org.do(commands.Finish())
    await organiser.until(lambda: organiser.state.tournament.is_over)
    refuses("is over", org.do, commands.Finish())


@playing
async def test_followers_are_limited_and_an_entrant_lets_in_no_stranger(hall, monkeypatch):
    organiser = organise(hall, 3)
    for name in ("ann", "bob"):
        enter(hall, name)
    await in_round(organiser, 1)
    await asyncio.sleep(3)
    monkeypatch.setattr("p2pspite.tournament.organiser.organiser.MAX_FOLLOWERS", 0)
    connect, ann = hall.network.transport(None).connect, hall.machine("ann")
    for words, addresses in [
        ("Too many are following", organiser.session.life.organiser.addresses()),
        ("Give its organiser's address", [(ann.address, ann.transports[0].port)]),
    ]:
        with pytest.raises(Refused, match=words):
            await dial(Identity(), addresses, role=Role.ENTRANT, connect=connect)


@playing
async def test_a_script_that_is_refused_is_told_why(hall, monkeypatch):
    monkeypatch.setattr("p2pspite.tournament.organiser.organiser.MAX_EVER_ENTERED", 0)
    organise(hall, 3, plays=False)
    assert "is full" in await refusal(enter(hall, "ann", **SCRIPT))


@pytest.mark.parametrize("words", ["another organiser's tournament", "then said nothing"])
@playing
async def test_nobody_enters_without_the_charter_of_the_organiser_that_they_called(
    hall, monkeypatch, words
):
    other, send = Desk(hall.folder, "").log.entries, Exchange._send_entries
    told = other if "another" in words else []
    monkeypatch.setattr(Exchange, "_send_entries", lambda self, key, _: send(self, key, told))
    organise(hall, 3, plays=False)
    assert words in await refusal(enter(hall, "ann"))


@pytest.mark.real_curve
@playing
async def test_players_cannot_pass_off_another_game_as_the_one_that_they_had_begun(
    hall, monkeypatch
):
    hear = Organiser._hear

    async def hear_a_lie(organiser, key, message):
        is_lie = isinstance(message, Seated)
        await hear(organiser, key, structs.replace(message, begun=b"x") if is_lie else message)

    monkeypatch.setattr(Organiser, "_hear", hear_a_lie)
    sample = Path(__file__).parents[1] / "samples" / "tournament-1-unfinished"
    shutil.copytree(sample, hall.folder, dirs_exist_ok=True)
    for journal in hall.folder.glob("*/journals/*"):
        journal.unlink()
    organiser = resume(hall, "org", unattended=True)
    players = await one_result(organiser, *(enter(hall, n, **SCRIPT) for n in ("ann", "bob", "cy")))
    assert players["ann"]["games"] == 2
