"""Looking back at a game: its replay, and the verdict on its record."""
