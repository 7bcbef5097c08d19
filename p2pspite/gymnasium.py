"""The public path of the adapter for Gymnasium. Importing it registers `p2pspite/Spite-v0`."""

from p2pspite.research.gymnasium import SoloEnv

__all__ = ["SoloEnv"]
