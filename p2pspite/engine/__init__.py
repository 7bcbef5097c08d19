"""Judging positions and finding moves, for the built-in bots, hints and reviews."""
