"""The public path of the adapter for OpenSpiel. Importing it registers the game."""

from p2pspite.research.openspiel import SpiteGame, SpiteState

__all__ = ["SpiteGame", "SpiteState"]
