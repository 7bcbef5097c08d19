"""Finding other players, and links to them. It knows nothing of the game."""
