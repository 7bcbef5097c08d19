"""The group, card encryption, proofs and identities."""
