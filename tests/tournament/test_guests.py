"""Guests enter a tournament through a player's program."""

import pytest

from harness.lan.room import playing
from harness.tournament.club import enter, organise
from p2pspite.common.errors import SpiteError
from p2pspite.review.verdicts import verdict_on
from p2pspite.session import commands
from p2pspite.session.states import InGame
from p2pspite.tournament.log.entries import Fixture


@playing
async def test_a_guest_plays_every_round_and_is_named_with_their_lender(hall):
    org, bob = (
        organise(hall, 4, autoplay="greedy", bots=["greedy"]),
        enter(hall, "bob", autoplay="greedy"),
    )
    await bob.until(lambda: bob.state.tournament and bob.state.tournament.is_entrant)
    with hall.on("bob"):
        cy = hall.sit(bob.session.lend("cy"))
    records = set()
    cy.session.listen(lambda _: cy.state.ending and records.add(cy.state.ending.record))
    for _ in range(2):
        await cy.until(lambda: isinstance(cy.state, InGame))
        cy.session.do(commands.Autoplay("greedy"))
        await cy.until(lambda: not isinstance(cy.state, InGame))
    await org.until(lambda: org.state.tournament.winners)
    (row,) = (row for row in org.state.tournament.standings if row.name == "cy")
    assert (row.games, row.note, bob.state.own.guests) == (2, "on bob's machine", ("cy",))
    assert len(records) == 2
    assert all("cy, on bob's machine" in " ".join(verdict_on(path).lines) for path in records)


@playing
async def test_an_organiser_can_refuse_guests(hall):
    org = organise(hall, 4, lending=False)
    await org.until(lambda: org.state.tournament)
    with pytest.raises(SpiteError, match="refused lent seats"):
        org.session.lend("cy")


@playing
async def test_a_guest_who_is_removed_is_out_and_nobody_inherits_their_place(hall):
    org = organise(hall, 6)
    await org.until(lambda: org.state.tournament)
    with hall.on("org"):
        cy = hall.sit(org.session.lend("cy"))
    await cy.until(lambda: cy.state.tournament and cy.state.tournament.is_entrant)
    cy.session._seat.life.entrant._machine._wants_to_watch = Fixture(1, 0)
    org.session.do(commands.Dismiss("cy"))
    await cy.task
    assert not org.state.own.guests and not cy.state.tournament.is_entrant
    with pytest.raises(SpiteError, match="already called"):
        org.session.lend("cy")
