"""Nodes in memory, honest and not."""
