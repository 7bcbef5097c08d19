"""A node with no seat."""

from harness.protocol.cheating import drop_out, forge, paused, play_on, tell
from harness.protocol.party import Party
from p2pspite.protocol import commands as do
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.statements import Say
from p2pspite.rules import EventKind


def heard_by(peer, seat):
    return [event for now in peer.snapshots for event in now.events.get(seat, [])]


def test_it_follows_a_game_through_one_player_and_sees_only_what_is_public():
    party = Party(3)
    watcher = party.add_watcher(feeder=1)
    assert watcher.status is Status.WATCHING
    for command in (do.SendChat(1, "boo"), do.Leave(), do.Hold(), do.VoteByItself(True)):
        watcher.do(command)
    party.run()
    party.assert_one_result()
    seen, player = heard_by(watcher, None), party.peers[0]
    told = heard_by(player, player.ledger.table.own_seat(0))
    assert [(e.kind, e.seat, e.move) for e in seen] == [(e.kind, e.seat, e.move) for e in told]
    assert {card for event in seen if event.kind is EventKind.DRAW for card in event.cards} == {
        None
    }
    assert not any(now.views for now in watcher.snapshots)
    assert watcher.now.is_confirmed and watcher.now.keys_from == {0, 1, 2}
    assert not any(sender == 3 and message[1][0] == 3 for sender, _, message in party.sent)


def test_it_catches_up_late_through_a_cheat_and_a_restart_and_its_record_holds():
    party = paused(4)
    tell(party, 0, forge(party.peers[0], Say.COMMIT, b"x"))
    drop_out(party, 0)
    play_on(party)
    party.add_watcher(feeder=2)
    party.run()
    party.assert_one_result([1, 2, 3, 4])
    found = party.audit(4)
    assert (found.is_confirmed, list(found.cheats), found.sealed_by) == (True, [0], None)


def test_it_does_not_stand_in_for_a_player():
    party = paused(3)
    party.add_watcher(feeder=0)
    party.run()
    party.restart(0)
    party.connect(0, 3)
    party.wait(5)
    assert party.peers[0].status is Status.CATCHING_UP and party.peers[0].now.lost == {1, 2}
