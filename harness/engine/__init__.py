"""Self-play, and fitting the engine's weights to it."""
