"""Cheats with moves."""

import pytest

from harness.protocol.cheating import (
    assert_caught,
    assert_refused,
    at_a_decision,
    context_of,
    drop_out,
    entries_of,
    forge,
    forge_leave,
    hidden_hand,
    honest_payload,
    is_active,
    moves_of,
    passes_ahead_of,
    rank_of,
    seat_of,
    settle,
    show,
    tell,
)
from harness.protocol.party import Party, small_rules
from p2pspite.crypto.denial import deny
from p2pspite.protocol.log.card_steps import proven_shares
from p2pspite.protocol.wire.statements import Say
from p2pspite.rules import Card, IllegalMove, Kind, Move
from p2pspite.rules.cards import serial
from p2pspite.rules.moves import PASS, SHOW


def may_store(view):
    return is_active(view) and moves_of(view)


def move_with(party, cheat, text, opened, denials=()):
    """Any move, with true openings of any cards."""
    signatures = [passed.signature for passed in passes_ahead_of(party, cheat)]
    context, dealer = context_of(cheat, rank_of(cheat)), cheat.ledger.step.dealer
    openings = proven_shares(dealer, context, cheat.me, cheat.secret, opened)
    return forge(cheat, Say.ACT, [text, signatures, openings, list(denials)], rank_of(cheat))


@pytest.mark.parametrize("size", [2, 3])
def test_playing_a_card_not_held(size):
    party, cheat = at_a_decision(lambda view: may_store(view) and 5 not in view.hand, size)
    data = move_with(party, cheat, "store 5 s1", list(hidden_hand(cheat))[:1])
    assert_refused(party, cheat, data, "without holding its card")


def test_playing_a_card_without_opening_it():
    party, cheat = at_a_decision(may_store)
    move = moves_of(cheat.view(cheat.ledger.table.game.active))[0]
    assert_refused(party, cheat, move_with(party, cheat, str(move), []), "without holding")


def test_playing_the_top_of_the_draw_pile():
    party, cheat = at_a_decision(may_store)
    data = move_with(party, cheat, "store 3 s1", [serial(cheat.ledger.table.game.draw[0])])
    assert_refused(party, cheat, data, "not in their hand")


def test_playing_a_card_twice():
    def has_stored(view):
        return may_store(view) and view.stores[0]

    party, cheat = at_a_decision(has_stored)
    game = cheat.ledger.table.game
    card = game.stores[game.active][0][0]
    data = move_with(party, cheat, f"store {card & 31} s2", [serial(card)])
    assert_refused(party, cheat, data, "not in their hand")


def test_a_move_that_the_public_cards_refuse():
    party, cheat = at_a_decision(
        lambda view: may_store(view) and view.up > 1 and not view.builds[7]
    )
    assert_refused(party, cheat, move_with(party, cheat, "play up b8", []), "illegal move")


def test_a_move_that_is_not_notation():
    party, cheat = at_a_decision(may_store)
    assert_refused(party, cheat, move_with(party, cheat, "\x1b[2Jwin", []), "not move notation")


def test_moving_out_of_turn():
    party, cheat = at_a_decision(lambda view: view.phase == "react" and 3 in view.hand)
    card = next(card for card, face in hidden_hand(cheat).items() if face == 3)
    assert_refused(party, cheat, move_with(party, cheat, "store 3 s1", [card]), "Out of turn")


def test_moving_in_the_active_players_slot():
    party, cheat = at_a_decision(lambda view: view.phase == "react")
    assert_refused(party, cheat, forge(cheat, Say.ACT, None, rank=2), "a move out of turn")


def test_passing_on_ones_own_turn():
    party, cheat = at_a_decision(is_active)
    assert_refused(party, cheat, forge(cheat, Say.ACT, None, rank=2), "passed on their own turn")


def test_a_pass_dressed_as_a_move():
    party, cheat = at_a_decision(lambda view: view.phase == "react")
    assert_refused(party, cheat, move_with(party, cheat, "pass", []), "illegal move")


@pytest.mark.parametrize("passes", ["none", "one", "forged", "repeated"])
def test_moving_without_the_passes(passes):
    party, cheat = at_a_decision(may_store)
    payload = honest_payload(party, cheat, moves_of(cheat.view(cheat.ledger.table.game.active))[0])
    first = payload[1][0]
    payload[1] = {
        "none": [],
        "one": [first],
        "forged": [first, bytes(64)],
        "repeated": [first] * 2,
    }[passes]
    assert_refused(party, cheat, forge(cheat, Say.ACT, payload, 2), "without a pass")


def sitting_on(value):
    def wanted(view):
        forced = all(view.card(move) == value for move in view.legal)
        return is_active(view) and forced and view.up > value and max(view.hand) in (3, 4, 5)

    return wanted


@pytest.mark.parametrize("value", [1, 2])
@pytest.mark.parametrize("proofs", ["none", "of another face", "of another card"])
def test_sitting_on_a_forced_card(value, proofs):
    party, cheat = at_a_decision(sitting_on(value))
    hand, step = hidden_hand(cheat), cheat.ledger.step
    stored = max(hand, key=hand.get)
    move = Move.parse(f"store {hand[stored]} s1")
    game = step.floor(2)
    game.reveal({stored: hand[stored]})

    def denial(card, face):
        if hand[card] == face:
            card, face = (card, 9) if proofs == "of another face" else (stored, face)
        key, cipher = step.dealer.keys[cheat.me], step.dealer.ciphers[card]
        return deny(context_of(cheat, 2), cheat.secret.x, key, cipher, face)

    denials = [] if proofs == "none" else [denial(*claim) for claim in game.unproven(move)]
    data = move_with(party, cheat, str(move), [stored], denials)
    assert_refused(party, cheat, data, f"sat on a {value}" if denials else "no forced card")


def test_a_house_rule_that_forces_another_card_is_proven_too():
    party, cheat = at_a_decision(
        lambda view: sitting_on(3)(view) and max(view.hand) > 3, rules=small_rules(forced=[3])
    )
    hand = hidden_hand(cheat)
    stored = max(hand, key=hand.get)
    data = move_with(party, cheat, f"store {hand[stored]} s1", [stored])
    assert_refused(party, cheat, data, "no forced card")


@pytest.mark.parametrize(("opens", "deed"), [(slice(None), "illegal move"), (slice(1), "hidden")])
def test_a_false_show(opens, deed):
    party, cheat = at_a_decision(lambda view: may_store(view) and len(view.hand) == 3)
    data = move_with(party, cheat, str(SHOW), list(hidden_hand(cheat))[opens])
    assert_refused(party, cheat, data, deed)


SPITEFUL = small_rules(deck={"numbers": 3, "stop": 5}, turn_limit=5)


def holds_stop(view):
    return view.phase == "react" and Card.STOP in view.hand


@pytest.mark.parametrize("size", [2, 3, 4])
def test_passing_and_also_spiting(size):
    party, cheat = at_a_decision(holds_stop, size, rules=SPITEFUL)
    spite = forge(
        cheat, Say.ACT, honest_payload(party, cheat, Move.parse("spite stop")), rank_of(cheat)
    )
    honest = [peer.me for peer in party.peers if peer is not cheat]
    tell(party, cheat.me, forge(cheat, Say.ACT, None, rank_of(cheat)), honest[:1])
    tell(party, cheat.me, spite, honest[-1:])
    assert_caught(party, cheat, "both passed and played")


@pytest.mark.parametrize("size", [3, 4])
def test_different_moves_to_different_peers(size):
    party, cheat = at_a_decision(may_store, size, rules=small_rules(deck={"numbers": 4}))
    moves = moves_of(cheat.view(cheat.ledger.table.game.active))[:2]
    one, other = (forge(cheat, Say.ACT, honest_payload(party, cheat, m), size - 1) for m in moves)
    honest = [peer.me for peer in party.peers if peer is not cheat]
    tell(party, cheat.me, one, honest[::2])
    tell(party, cheat.me, other, honest[1::2])
    assert party.peers[honest[0]].ledger.position != party.peers[honest[1]].ledger.position
    assert_caught(party, cheat, "told different players different things")


def test_a_second_statement_for_an_old_position_takes_nothing_back():
    party, cheat = at_a_decision(may_store)
    moves = moves_of(cheat.view(cheat.ledger.table.game.active))
    regret = forge(cheat, Say.ACT, honest_payload(party, cheat, moves[1]), 2)
    cheat.act(moves[0])
    party.run_to_move(4)
    honest = next(peer for peer in party.peers if peer is not cheat)
    played = entries_of(honest)[:-1]  # a restart may overtake an entry that nobody has built on
    tell(party, cheat.me, regret)
    assert_caught(party, cheat, "different things")
    assert entries_of(honest)[: len(played)] == played


def test_leaving_and_playing_on():
    party, cheat = at_a_decision(is_active)
    move = cheat.view(cheat.ledger.table.game.active).legal[0]
    data = forge(cheat, Say.ACT, honest_payload(party, cheat, move), 2)
    leave = forge_leave(cheat)
    first, second = (peer.me for peer in party.peers if peer is not cheat)
    tell(party, cheat.me, data, [first])
    tell(party, cheat.me, leave, [second])
    drop_out(party, cheat.me)
    party.run()
    assert all(
        "left the game and also" in party.peers[n].cheats[cheat.me].deed for n in (first, second)
    )
    party.assert_one_result([first, second])


def test_an_honest_seat_that_holds_a_one_can_play_a_spite_out_of_turn():
    party, peer = at_a_decision(lambda view: holds_stop(view) and 1 in view.hand, rules=SPITEFUL)
    turn = peer.ledger.table.game.turn
    passes_ahead_of(party, peer)
    peer.act(Move.parse("spite stop"))
    party.flush(peer.me)
    settle(party)
    assert [other.ledger.table.game.turn for other in party.peers] == [turn + 1] * 3
    assert not any(other.cheats for other in party.peers)


def test_an_honest_peer_signs_no_illegal_move():
    party, peer = at_a_decision(sitting_on(1))
    passes_ahead_of(party, peer)
    written = len(peer.disk)
    for move in (PASS, Move.parse("store 3 s1")):
        with pytest.raises(IllegalMove):
            peer.act(move)
    assert not peer.work() and len(peer.disk) == written
    assert moves_of(peer.view(peer.ledger.table.game.active), Kind.PLAY)


def test_an_honest_peer_does_not_move_before_the_passes():
    _, peer = at_a_decision(is_active)
    peer.ready()
    peer.decide(seat_of(peer), peer.view(seat_of(peer)).legal[0])
    assert not peer.work()


def test_a_peer_decides_only_for_its_own_seats():
    _, peer = at_a_decision(is_active)
    with pytest.raises(IllegalMove, match="not your move"):
        peer.decide((seat_of(peer) + 1) % 3, PASS)


@pytest.mark.parametrize(
    "spell", [str.upper, " {}".format, lambda text: text.replace(" ", "\u2003")]
)
def test_the_log_takes_a_move_in_one_spelling(spell):
    party, cheat = at_a_decision(may_store, size=2)
    payload = honest_payload(party, cheat, moves_of(cheat.view(seat_of(cheat)))[0])
    assert Move.parse(spell(payload[0])) is Move.parse(payload[0])
    data = forge(cheat, Say.ACT, [spell(payload[0]), *payload[1:]], rank_of(cheat))
    assert_refused(party, cheat, data, "not in its one spelling")


def test_a_spite_slipped_in_as_old_log_is_never_taken_for_a_pass():
    party, cheat = at_a_decision(holds_stop, size=2, rules=SPITEFUL)
    honest = party.peers[1 - cheat.me]
    spite = forge(cheat, Say.ACT, honest_payload(party, cheat, Move.parse("spite stop")))
    before = honest.ledger.position
    assert not show(party, cheat.me, honest.me, honest.ledger.head.at(0).position, [spite])
    assert (honest.ledger.position, honest.mover.asked()) == (before, None)


def test_a_proof_is_judged_by_a_peer_that_has_moved_on():
    party, cheat = at_a_decision(is_active)
    witness, other = (peer for peer in party.peers if peer is not cheat)
    payload = honest_payload(party, cheat, cheat.view(seat_of(cheat)).legal[0])
    wrong = cheat.ledger.position._replace(height=999)
    tell(party, cheat.me, forge(cheat, Say.ACT, payload, 2), [other.me])
    tell(party, cheat.me, forge(cheat, Say.ACT, payload, 2, wrong), [witness.me])
    assert_caught(party, cheat, "was due")


def test_a_statement_from_another_game_is_nobodys_word_in_this_one():
    party, elsewhere = Party(2), Party(2, small_rules(malice=False))
    assert party.identities[0].key == elsewhere.identities[0].key
    assert not tell(party, 0, forge(elsewhere.peers[0], Say.CHAT, [1, "I resign"]), [1])
