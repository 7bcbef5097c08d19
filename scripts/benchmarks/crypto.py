"""The CPU cost of the card proofs, counted in libsodium variable-base multiplications."""

import statistics
import time
from collections.abc import Callable

from nacl import bindings

from p2pspite.crypto import ciphertexts, denial, group, shares, shuffle
from scripts.benchmarks.figures import show

CONTEXT = b"benchmark"
DECK_SIZE = 110
ROUNDS = 15


def multiplication_seconds(count: int = 300) -> float:
    """The CPU time of one variable-base multiplication."""
    scalar = group.encode_scalar(group.random_scalar())
    point = group.public_key(group.random_scalar())
    return _cpu_seconds(lambda: bindings.crypto_scalarmult_ed25519_noclamp(scalar, point), count)


def in_multiplications(work: Callable[[], object], repeats: int = 1) -> float:
    """The median cost of `work`. The reference is timed around each round, as CPU speed drifts."""
    ratios = []
    before = multiplication_seconds()
    for _ in range(ROUNDS):
        seconds = _cpu_seconds(work, repeats)
        after = multiplication_seconds()
        ratios.append(2 * seconds / (before + after))
        before = after
    return statistics.median(ratios)


def shuffle_cost(fresh: bool = False) -> float:
    """Shuffle and prove 110 cards. A deck that is not `fresh` has been shuffled, and costs more."""
    _, key, deck = _table(fresh)
    return in_multiplications(lambda: shuffle.shuffle(CONTEXT, key, deck))


def verify_cost(fresh: bool = False) -> float:
    """Verify a shuffle of 110 cards."""
    _, key, deck = _table(fresh)
    outputs, proof = shuffle.shuffle(CONTEXT, key, deck)
    return in_multiplications(lambda: shuffle.check_shuffle(CONTEXT, key, deck, outputs, proof))


def check_shares_cost(count: int) -> float:
    x, key, deck = _table(fresh=False)
    due = deck[:count]
    points, proof = shares.make_shares(CONTEXT, x, key, due)
    return in_multiplications(lambda: shares.check_shares(CONTEXT, key, due, points, proof), 30)


def check_denial_cost() -> float:
    x, key, deck = _table(fresh=False)
    absent = ciphertexts.FACES[-1]
    proof = denial.deny(CONTEXT, x, key, deck[0], absent)
    return in_multiplications(lambda: denial.check_denial(CONTEXT, key, deck[0], absent, proof), 30)


def _table(fresh: bool) -> tuple[int, group.Point, list[ciphertexts.Cipher]]:
    x = group.random_scalar()
    key = group.public_key(x)
    deck = [ciphertexts.public_cipher(1 + index % 18, key) for index in range(DECK_SIZE)]
    if not fresh:
        deck = shuffle.unpack_ciphers(shuffle.shuffle(CONTEXT, key, deck)[0])
    return x, key, deck


def _cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def main() -> None:
    show("one multiplication", multiplication_seconds() * 1e6, "microseconds of CPU")
    for name, cost, most in [
        (f"shuffle and prove {DECK_SIZE} cards", shuffle_cost(), 900),
        ("verify that", verify_cost(), 1000),
        ("shuffle and prove a fresh deck", shuffle_cost(fresh=True), 900),
        ("verify a fresh deck's shuffle", verify_cost(fresh=True), 1000),
        ("check one share", check_shares_cost(1), 0),
        ("check five shares", check_shares_cost(5), 0),
        ("check a denial", check_denial_cost(), 0),
    ]:
        show(name, cost, "multiplications", most=most)


if __name__ == "__main__":
    main()
