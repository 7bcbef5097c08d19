"""Tournaments for a test to steer, each player on a machine of their own."""

import asyncio

from p2pspite.tournament.hosting import left_unfinished, plan_for
from p2pspite.tournament.resumable import resumable_tournaments
from p2pspite.tournament.session import (
    host_tournament,
    join_tournament,
    resume_tournament,
)

SCRIPT = {"unattended": True, "autoplay": "greedy"}


def organise(hall, players, rounds=2, size=2, *, plays=True, plays_off=False, name="org", **chosen):
    """As `tournament host` does. A tie is not played off unless it is asked for."""
    with hall.on(name):
        options = hall.options(name, **{"patience": 20, **chosen})
        plan = plan_for(options, players, rounds, size, plays=plays, plays_off=plays_off)
        old = left_unfinished(plan)
        return hall.sit(
            resume_tournament(old, options, plan) if old else host_tournament(plan, options)
        )


def resume(hall, name, **chosen):
    with hall.on(name):
        (tournament,) = resumable_tournaments()
        return hall.sit(resume_tournament(tournament, hall.options(name, **chosen)))


def enter(hall, name, target=None, *, plays=True, **chosen):
    with hall.on(name):
        return hall.sit(join_tournament(target, hall.options(name, **chosen), plays=plays))


async def one_result(*seats):
    """These scripts all end, and with the same standings."""
    await asyncio.gather(*(seat.task for seat in seats))
    (first, *rest) = (seat.events("standings")[0]["players"] for seat in seats)
    assert all(players == first for players in rest)
    return {player["name"]: player for player in first}


def rulings(seat):
    return seat.state.tournament.rulings


async def in_round(seat, number):
    await seat.until(lambda: len(seat.events("round")) >= number)
