"""Spite & Malice between machines on a LAN, with no server."""

__version__ = "1.0.0"
