"""Errors, text, msgpack and the clock: what every other folder may use."""
