"""Simulations of the arena's statistics."""
