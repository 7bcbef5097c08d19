"""Tournaments to steer, and forged records."""
