"""A client written from the manual's protocol and rules alone, to show that they are enough.

It must never import p2pspite. It plays one two-seat game of `boxed` house rules as the guest of an
honest host: of the proofs it checks only shuffles, and it has no votes, restarts or journal.
"""
