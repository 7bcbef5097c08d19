"""The levels that a person chooses among, and the bot behind each."""

from collections.abc import Iterable

LEVELS = {
    "easy": "greedy",
    "casual": "casual",
    "steady": "steady",
    "normal": "planner",
    "hard": "search",
}


LEVEL_OF = {bot: level for level, bot in LEVELS.items()}
EASIEST = LEVELS["easy"]
_NOTES = {EASIEST: " (easiest)", LEVELS["hard"]: " (hardest)"}


def by_strength(bots: Iterable[str]) -> list[str]:
    """The levels' bots, weakest first, and then the others."""
    return [*dict.fromkeys([*LEVELS.values(), *bots])]


def bot_label(bot: str) -> str:
    """Screens call a bot by the name that it has at the table. A level is only typed."""
    return bot + _NOTES.get(bot, "")


def bot_for(name: str) -> str:
    """The bot that a level stands for. Any other name is a bot's own."""
    return LEVELS.get(name.strip().lower(), name)
