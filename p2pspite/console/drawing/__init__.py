"""Putting things on a canvas."""
