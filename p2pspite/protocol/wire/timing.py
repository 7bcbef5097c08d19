"""The limits on time that a LAN table and a game against bots have in common."""

DEFAULT_PACE = 1.0
MAX_PACE = 30
HOLDS_PER_TURN = 2
