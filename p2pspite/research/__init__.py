"""Observations, and the adapters for OpenSpiel and PettingZoo."""
