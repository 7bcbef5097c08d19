"""A player's way through a tournament, from entering to the final standings."""
