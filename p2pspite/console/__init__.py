"""Screens, keys and typed moves, for any session."""
