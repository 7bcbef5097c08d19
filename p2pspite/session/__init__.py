"""What a front end needs of a game; games against bots; records."""
