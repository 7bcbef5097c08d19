"""The public path of the adapter for OpenSpiel. Importing it registers both forms of the game."""

from p2pspite.research import spiel_cards  # noqa: F401 - it registers `p2pspite_cards`
from p2pspite.research.openspiel import SpiteGame, SpiteState

__all__ = ["SpiteGame", "SpiteState"]
