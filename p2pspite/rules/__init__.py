"""The rules core. It knows nothing of cryptography, sockets or screens."""

from p2pspite.rules.cards import Card
from p2pspite.rules.errors import BadRules, IllegalMove, MalformedMove
from p2pspite.rules.events import Event, EventKind
from p2pspite.rules.game import Game
from p2pspite.rules.moves import Kind, Move, Place, Zone
from p2pspite.rules.result import Reason, Result
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.state import Phase
from p2pspite.rules.view import Player, View

__all__ = [
    "BadRules",
    "Card",
    "Event",
    "EventKind",
    "Game",
    "IllegalMove",
    "Kind",
    "MalformedMove",
    "Move",
    "Phase",
    "Place",
    "Player",
    "Reason",
    "Result",
    "Rules",
    "View",
    "Zone",
    "load_rules",
]
