"""The levels that a person chooses among, and the bot behind each."""

LEVELS = {
    "easy": "greedy",
    "casual": "casual",
    "steady": "steady",
    "normal": "planner",
    "hard": "search",
}


def bot_for(name: str) -> str:
    """The bot that a level stands for. Any other name is a bot's own."""
    return LEVELS.get(name.strip().lower(), name)
