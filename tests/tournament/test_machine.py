"""An entrant's decisions, with no network, no game and no clock."""

import math

import pytest

from harness.tournament.forging import TABLE, Desk
from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.commands import RuleOut
from p2pspite.session.news import Milestone, Notice
from p2pspite.tournament.entrant import machine
from p2pspite.tournament.entrant.machine import (
    Do,
    EntrantMachine,
    GiveUp,
    HandIn,
    Links,
    Part,
    Play,
    Setup,
    Status,
    Watch,
)
from p2pspite.tournament.links.messages import Endorsement, Seated
from p2pspite.tournament.log.entries import Finished, Ousted, Paired, Request, Ruling
from p2pspite.tournament.results.outcomes import endorse

NONCE = bytes(16)
SCRIPT = Setup("a", is_unattended=True)


class Run:
    """A machine that is linked to the organiser, and stepped until it has no more to do."""

    def __init__(self, desk, me=None, setup=SCRIPT, **part):
        self.machine = EntrantMachine(desk.store, me or desk.identities[0], Part(**part), setup)
        self.links, self.now = Links({desk.signer.key}, has_the_log=True), 0.0

    def __call__(self, after=0.0, nonce=NONCE):
        self.now += after
        decisions = self.machine.step(self.now, self.links, nonce)
        while self.machine.deadline == self.now and not only(GiveUp, decisions):
            decisions += self.machine.step(self.now, self.links, nonce)
        return decisions


def only(kind, decisions):
    return [each for each in decisions if isinstance(each, kind)]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def playing(desk):
    deal, _ = desk.deal()
    run, first = Run(desk), HandIn(deal.game_id, is_closed=False)
    assert only(Play | HandIn, run()) == [first, Play(TABLE, deal)]
    return run


def test_it_waits_for_nothing_but_the_log_between_rounds(desk):
    run = Run(desk)
    assert run() == [] and (run.machine.status, run.machine.deadline) == (Status.RESTING, math.inf)


def test_a_newcomer_asks_to_enter_and_reads_the_terms_before_sitting_down(tmp_path):
    run = Run(desk := Desk(tmp_path, "ab"), Identity(), Setup("c", time_to_read=5))
    desk.sign(only(Request, run())[0])
    desk.sign(Paired(((0, 1, 2),), None))
    assert not only(Seated | Request, run(1)) and run.machine.deadline == 5
    assert only(Seated, run(4)) == [Seated(1, NONCE)]


def test_a_script_that_is_refused_stops_with_the_reason(desk):
    run = Run(desk, Identity())
    run.links = run.links._replace(denial="It is full.")
    assert Do.FORGET_TICKET in (decisions := run())
    assert str(only(GiveUp, decisions)[0]) == "It is full."


def test_it_votes_once_against_whoever_is_ousted(desk):
    run = playing(desk)
    desk.sign(Ousted(TABLE, 2, "did not move"))
    assert only(RuleOut, run() + run()) == [RuleOut(frozenset({2}))]


@pytest.mark.parametrize("entry", [Ruling(TABLE, 1, ""), Ousted(TABLE, 0, ""), Finished((), ())])
def test_its_game_stops_at_once_when_the_log_has_moved_on(desk, entry):
    run = playing(desk)
    desk.sign(entry)
    assert only(Do, run()) == [Do.OVERRULE, Do.STOP]


def test_no_game_is_begun_twice_and_a_used_seed_is_replaced(desk):
    run = playing(desk)
    run.machine.stand_up()
    assert not only(Play | HandIn | Do, run())
    assert Do.NEW_SEED in run(nonce=desk.log.deal_at(TABLE).members[0].nonce)


def test_a_game_that_was_ruled_on_in_its_absence_is_handed_in_once(desk):
    deal, _ = desk.deal()
    desk.sign(Ruling(TABLE, 1, ""))
    run = Run(desk)
    assert only(HandIn | Play, run() + run()) == [HandIn(deal.game_id)]


def test_a_ruling_is_endorsed_only_after_a_wait_and_a_link_to_one_of_its_players(tmp_path):
    desk = Desk(tmp_path, size=2)
    desk.sign(Paired(((1, 2),), 0))
    desk.sign(Ruling(TABLE, 1, ""))
    asks, cannot_ask = Run(desk), Run(desk)
    asks.links.peers.add(desk.identities[2].key)
    assert not only(Endorsement, asks() + cannot_ask() + cannot_ask(100))
    assert asks.machine.deadline == machine.WAIT_FOR_THE_DOUBTED
    assert only(Endorsement, asks(machine.WAIT_FOR_THE_DOUBTED))


def test_a_script_gives_up_on_the_organiser_only_once_its_game_stands_still(desk):
    run = playing(desk)
    run.links = Links()
    assert not run() and run.machine.deadline == machine.WAIT_FOR_THE_ORGANISER
    run.machine.note_move(machine.WAIT_FOR_THE_ORGANISER - 1)
    assert not run(machine.WAIT_FOR_THE_ORGANISER)
    assert only(GiveUp, run(machine.STANDSTILL))


def test_a_person_waits_for_the_organiser_for_ever(desk):
    run = Run(desk, setup=Setup("a"))
    run.links = Links()
    assert not run() + run(1e6) and run.machine.deadline == math.inf


def test_a_leaver_finishes_at_the_table_and_then_withdraws(desk):
    run = playing(desk)
    with pytest.raises(SpiteError, match="once your own game is over"):
        run.machine.watch(0)
    assert run.machine.leave() and not only(Request, run())
    run.machine.stand_up()
    desk.sign(only(Request, run())[0])
    assert run() == [Do.FORGET_GAMES, Do.FORGET_TICKET, Do.STOP]


def test_watching_ends_with_the_result_or_when_the_person_stops(tmp_path):
    desk = Desk(tmp_path, size=2)
    desk.sign(Paired(((1, 2),), 0))
    run = Run(desk)
    for end in (run.machine.stop_watching, lambda: desk.sign(Ruling(TABLE, 1, ""))):
        run.machine.watch(0)
        assert only(Watch | Do, run()) == [Watch([who.key for who in desk.identities[1:]])]
        end()
        assert Do.STOP in run() and run.machine.plays
        run.machine.stand_up()


@pytest.mark.parametrize("is_endorsed", [True, False])
def test_an_end_that_too_few_have_signed_is_first_compared_with_the_others(desk, is_endorsed):
    desk.sign(Paired(((0, 1, 2),), None))
    desk.sign(Ruling(TABLE, 1, ""))
    signatures = [endorse(who, desk.log, desk.store.results) for who in desk.identities]
    desk.sign(Finished((), tuple(enumerate(signatures)) if is_endorsed else ()))
    decisions = (run := Run(desk))()
    if not is_endorsed:
        assert run.machine.status is Status.LISTENING and not only(Do, decisions)
        decisions = run(machine.WAIT_FOR_THE_DOUBTED + machine.LAST_WORDS)
        assert "b and c could not be asked" in only(Notice, decisions)[0].text
    assert only(Milestone, decisions)[-1].fields["event"] == "standings"
    assert decisions[-3:] == [Do.FORGET_GAMES, Do.FORGET_TICKET, Do.STOP]
