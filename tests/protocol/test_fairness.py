"""One honest peer is enough, when all the others fix their seeds and do not shuffle at all."""

from collections import Counter
from itertools import permutations

from harness.protocol.cheating import forge, tell
from harness.protocol.party import Party, small_rules
from p2pspite.crypto.ciphertexts import pack_ciphers
from p2pspite.crypto.group import encode_scalar
from p2pspite.crypto.shuffle import prove_shuffle, reencrypt
from p2pspite.protocol.log.card_steps import Shares, ShuffleStep
from p2pspite.protocol.log.step import Slot
from p2pspite.protocol.wire.journalled import NewSecret
from p2pspite.protocol.wire.statements import Say

DEALS = 90
RULES = small_rules(
    complete_at=6, deck={"numbers": 1}, second_deck={}, stack_size=1, opening_hand=1, hand_size=1
)
# The chi-square values that chance exceeds once in a thousand times, by degrees of freedom.
CRITICAL = {5: 20.52, 25: 52.62}


def leave_in_order(party, peer):
    """A shuffle that moves no card."""
    step, slot = peer.ledger.step, Slot(peer.me)
    inputs, joint = step.batches[peer.me][0].ciphers, step.dealer.joint
    outputs, order = [reencrypt(joint, card, 1) for card in inputs], range(len(inputs))
    proof = prove_shuffle(step.context(slot), joint, inputs, outputs, order, [1] * len(order))
    data = forge(peer, Say.SHUFFLE, [[pack_ciphers(outputs), proof]])
    peer.replica.hear(peer.replica.read(data))
    tell(party, peer.me, data)


def deal(honest):
    steering = [n for n in range(3) if n != honest]
    fixed = {n: [NewSecret(0, encode_scalar(1 + n), bytes(32))] for n in steering}
    party = Party(3, RULES, records=fixed)
    for n in steering:
        party.peers[n].stalls_at = Say.SHUFFLE

    def is_shuffled():
        for peer in (party.peers[n] for n in steering):
            if isinstance(step := peer.ledger.step, ShuffleStep) and Slot(peer.me) in step.slots:
                leave_in_order(party, peer)
        return isinstance(party.peers[0].ledger.step, Shares)

    party.run(is_shuffled)
    table = party.peers[0].ledger.table
    keys = {peer.me: peer.secret.x for peer in party.peers}
    cards = [table.dealer.peek(card, keys) for card in sorted(table.dealer.ciphers)]
    return cards, tuple(owner.peer for owner in table.seats)


def chi_squares(deals):
    places = Counter(place for cards, _ in deals for place in enumerate(cards))
    orders = Counter(order for _, order in deals)

    def statistic(counts, cells):
        return sum((counts[cell] - len(deals) / 6) ** 2 / (len(deals) / 6) for cell in cells)

    # Each deal fills every row and every column once, which inflates the sum by 6/5.
    cells = [(place, face) for place in range(6) for face in range(1, 7)]
    return statistic(places, cells) * 5 / 6, statistic(orders, permutations(range(3)))


def test_card_positions_and_seat_order_are_uniform():
    """The honest peer shuffles first, second and last by turns."""
    cards, seats = chi_squares([deal(honest=n % 3) for n in range(DEALS)])
    assert cards < CRITICAL[25]
    assert seats < CRITICAL[5]


def test_with_nobody_honest_the_same_test_fails():
    cards, seats = chi_squares([deal(None) for _ in range(12)])
    assert cards > CRITICAL[25]
    assert seats > CRITICAL[5]
