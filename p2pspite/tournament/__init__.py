"""Several tables at once, round after round, with standings that everyone works out alone."""
