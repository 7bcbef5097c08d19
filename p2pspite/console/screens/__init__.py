"""Whole screens, and the terminals that show them."""
