"""Other systems: their wheels, Wine, and the standalone program."""
