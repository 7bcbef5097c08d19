"""Setting up and reading a game."""
