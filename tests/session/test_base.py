from p2pspite.protocol import opening, replica
from p2pspite.session import base


def test_front_ends_keep_the_limits_that_the_protocol_enforces():
    """They are stated twice so that a game against bots need not load the cryptography."""
    assert (base.MAX_PACE, base.HOLDS_PER_TURN) == (opening.MAX_PACE, replica.HOLDS_PER_TURN)
