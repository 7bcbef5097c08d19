"""Commands in, states out: what a session is, and the ones that need no network."""
