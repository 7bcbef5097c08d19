"""What passes between a tournament's peers: the log, records, and each game's messages."""
