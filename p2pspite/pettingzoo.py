"""The public path of the adapter for PettingZoo."""

from p2pspite.research.pettingzoo import SpiteEnv, env

__all__ = ["SpiteEnv", "env"]
