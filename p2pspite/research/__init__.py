"""Observations, and the adapters for Gymnasium, OpenSpiel and PettingZoo."""
