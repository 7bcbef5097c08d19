"""Hostile values, and a second set of provers."""
