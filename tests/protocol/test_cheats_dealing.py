"""Cheats with keys, shuffles and shares."""

import pytest

from harness.protocol.cheating import assert_refused, context_of, forge, settle, stalled_at, tell
from harness.protocol.party import small_rules
from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import pack_ciphers, public_cipher
from p2pspite.crypto.keys import prove_key
from p2pspite.crypto.shares import prove_shares, share
from p2pspite.crypto.shuffle import prove_shuffle, reencrypt, shuffle
from p2pspite.protocol.log.card_steps import proven_shares
from p2pspite.protocol.log.keying import commitment
from p2pspite.protocol.log.step import Secret, Slot
from p2pspite.protocol.wire.statements import Say, sign
from p2pspite.rules.cards import serial

SMALL_ORDER = bytes(32)
NOT_CANONICAL = (2**255 - 18).to_bytes(32, "little")
BAD_POINTS = {"identity": group.IDENTITY, "small order": SMALL_ORDER, "overlong": NOT_CANONICAL}


def committed_to(party, hashed):
    """Send that commitment, and let the others reveal."""
    cheat = party.peers[0]
    tell(party, 0, forge(cheat, Say.COMMIT, hashed))
    cheat.is_mute = True
    party.run()
    # Its own node has not seen that commitment, so it looks at the table through another's.
    cheat.seen_through = party.peers[1]
    return cheat


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("part", ["key", "seed"])
def test_a_reveal_that_differs_from_its_commitment(size, part):
    party = stalled_at(Say.REVEAL, size)
    cheat = party.peers[0]
    x, seed = cheat.secret
    other = Secret(x + 1, seed) if part == "key" else Secret(x, bytes(32))
    data = forge(cheat, Say.REVEAL, cheat.ledger.step.payload(0, other))
    assert_refused(party, cheat, data, "differs from their commitment")


def test_a_key_that_cancels_the_others_fails_even_if_they_were_foreseen():
    party = stalled_at(Say.COMMIT)
    cancelling = group.public_key(7 - party.peers[1].secret.x - party.peers[2].secret.x)
    cheat = committed_to(party, commitment(party.opening, 0, 0, cancelling, bytes(32)))
    data = forge(cheat, Say.REVEAL, [cancelling, bytes(32), prove_key(context_of(cheat), 7)])
    assert_refused(party, cheat, data, "key proof does not hold")


def test_a_copied_commitment_cannot_be_opened():
    party = stalled_at(Say.COMMIT)
    cheat = committed_to(party, party.peers[0].pool.current[Slot(1)].payload)
    data = forge(cheat, Say.REVEAL, cheat.pool.current[Slot(1)].payload)
    assert_refused(party, cheat, data, "differs from their commitment")


def test_a_copied_key_proof():
    party = stalled_at(Say.COMMIT)
    x, seed = party.peers[1].secret
    cheat = committed_to(party, commitment(party.opening, 0, 0, group.public_key(x), seed))
    data = forge(cheat, Say.REVEAL, cheat.pool.current[Slot(1)].payload)
    assert_refused(party, cheat, data, "key proof does not hold")


@pytest.mark.parametrize("key", BAD_POINTS.values(), ids=BAD_POINTS)
def test_a_key_that_is_no_proper_point(key):
    party = stalled_at(Say.COMMIT)
    cheat = committed_to(party, commitment(party.opening, 0, 0, key, bytes(32)))
    data = forge(cheat, Say.REVEAL, [key, bytes(32), prove_key(context_of(cheat), 1)])
    assert_refused(party, cheat, data, "a game key that is false")


@pytest.mark.parametrize(("kind", "payload"), [(Say.AGREE, 1), (Say.COMMIT, b"short")])
def test_an_agreement_or_commitment_of_the_wrong_shape(kind, payload):
    party = stalled_at(kind, size=2)
    assert_refused(party, party.peers[0], forge(party.peers[0], kind, payload), "that is false")


def shuffling():
    party = stalled_at(Say.SHUFFLE)
    cheat = party.peers[0]
    step = cheat.ledger.step
    return party, cheat, step.dealer.joint, step.batches[0][0].ciphers


STACKINGS = {
    "swaps in": lambda cards, joint: [reencrypt(joint, public_cipher(19, joint), 5), *cards[1:]],
    "duplicates": lambda cards, joint: [reencrypt(joint, cards[-1], 5), *cards[1:]],
    "drops": lambda cards, joint: cards[:-1],
    "appends": lambda cards, joint: [*cards, reencrypt(joint, cards[0], 5)],
    **{
        name: lambda cards, joint, point=point: [(cards[0][0], point), *cards[1:]]
        for name, point in BAD_POINTS.items()
    },
}


@pytest.mark.parametrize("stack", STACKINGS.values(), ids=STACKINGS)
def test_a_shuffle_that_changes_the_cards(stack):
    party, cheat, joint, inputs = shuffling()
    order = list(range(len(inputs)))
    blinds = [group.random_scalar() for _ in order]
    outputs = stack([reencrypt(joint, c, s) for c, s in zip(inputs, blinds, strict=True)], joint)
    proof = prove_shuffle(context_of(cheat), joint, inputs, outputs, order, blinds)
    data = forge(cheat, Say.SHUFFLE, [[pack_ciphers(outputs), proof]])
    assert_refused(party, cheat, data, "a shuffle that is false")


@pytest.mark.parametrize("change", ["no batch", "two batches", "short proof", "long proof"])
def test_a_shuffle_with_lists_of_the_wrong_length(change):
    party, cheat, joint, inputs = shuffling()
    outputs, proof = shuffle(context_of(cheat), joint, inputs)
    payload = {
        "no batch": [],
        "two batches": [[outputs, proof]] * 2,
        "short proof": [[outputs, proof[:-32]]],
        "long proof": [[outputs, proof + proof[-32:]]],
    }[change]
    assert_refused(party, cheat, forge(cheat, Say.SHUFFLE, payload), "a shuffle that is false")


@pytest.mark.parametrize("elsewhere", ["game", "seat", "position", "rank"])
def test_a_proof_from_elsewhere(elsewhere):
    party, cheat, joint, inputs = shuffling()
    step, slot = cheat.ledger.step, Slot(0)
    position, game_id = step.position, cheat.opening.game_id
    if elsewhere == "game":
        cheat.opening.game_id = bytes(32)
    elif elsewhere == "position":
        step.position = cheat.ledger.head.before.position
    else:
        slot = Slot(1) if elsewhere == "seat" else Slot(0, 1)
    context = step.context(slot)
    step.position, cheat.opening.game_id = position, game_id
    data = forge(cheat, Say.SHUFFLE, [shuffle(context, joint, inputs)])
    assert_refused(party, cheat, data, "shuffle proof does not hold")


def test_a_shuffle_out_of_turn():
    party = stalled_at(Say.SHUFFLE, rules=small_rules(second_deck={}))
    cheat = party.peers[2]
    tell(party, 2, forge(cheat, Say.SHUFFLE, []))
    assert "a shuffle out of turn" in party.peers[1].cheats[2].deed


@pytest.mark.parametrize("point", [group.BASE, *BAD_POINTS.values()], ids=["false", *BAD_POINTS])
def test_a_false_share(point):
    party = stalled_at(Say.SHARES)
    cheat = party.peers[0]
    step, x = cheat.ledger.step, cheat.secret.x
    ciphers = [step.dealer.ciphers[card] for card in step.cards[0]]
    shares = [point, *(share(x, cipher) for cipher in ciphers[1:])]
    proof = prove_shares(context_of(cheat), x, step.dealer.keys[0], ciphers, shares)
    data = forge(cheat, Say.SHARES, [step.cards[0], shares, proof])
    assert_refused(party, cheat, data, "a decryption share that is false")


@pytest.mark.parametrize("change", ["one more", "one fewer", "none"])
def test_shares_for_cards_that_are_not_due(change):
    party = stalled_at(Say.SHARES)
    cheat = party.peers[0]
    step = cheat.ledger.step
    next_draw = serial(cheat.ledger.table.game.draw[0])
    cards = {"one more": [*step.cards[0], next_draw], "one fewer": step.cards[0][1:], "none": []}
    payload = proven_shares(step.dealer, context_of(cheat), 0, cheat.secret, cards[change])
    assert_refused(party, cheat, forge(cheat, Say.SHARES, payload), "those that were due")


def test_a_share_of_a_card_that_does_not_exist():
    party = stalled_at(Say.SHARES)
    data = forge(party.peers[0], Say.SHARES, [[10_000], [group.BASE], bytes(64)])
    assert_refused(party, party.peers[0], data, "does not exist")


def test_asking_for_shares_gets_none():
    party = stalled_at(Say.SHARES)
    cheat = party.peers[0]
    cheat.stalls_at = None
    party.run_to_move()
    settle(party)
    step, next_draw = cheat.ledger.step, serial(cheat.ledger.table.game.draw[0])
    payload = proven_shares(step.dealer, context_of(cheat), 0, cheat.secret, [next_draw])
    dealers = [peer.ledger.table.dealer for peer in party.peers[1:]]
    assert_refused(party, cheat, forge(cheat, Say.SHARES, payload), "when a move was due")
    assert all(dealer.owed[next_draw] == {0, 1, 2} for dealer in dealers)


@pytest.mark.parametrize("wrong", [{"epoch": 1}, {"height": 99}])
def test_a_statement_that_lies_about_its_position(wrong):
    party = stalled_at(Say.COMMIT)
    cheat = party.peers[0]
    data = forge(cheat, Say.COMMIT, bytes(32), position=cheat.ledger.position._replace(**wrong))
    assert_refused(party, cheat, data, "was due")


def test_signed_nonsense():
    party = stalled_at(Say.COMMIT)
    cheat = party.peers[0]
    assert_refused(party, cheat, sign(cheat.opening, cheat.identity, b"\0\xc1"), "cannot be read")


@pytest.mark.parametrize(
    ("kind", "payload", "deed"),
    [
        (Say.SHUFFLE, [], "batches, found 0"),
        (Say.SHARES, [[0], [], b""], "do not fit their cards"),
        (Say.SHARES, [[], [], b"proof"], "do not fit their cards"),
    ],
)
def test_a_statement_with_a_part_too_few_or_too_many(kind, payload, deed):
    party = stalled_at(kind)
    cheat = party.peers[0]
    assert_refused(party, cheat, forge(cheat, kind, payload), deed)
