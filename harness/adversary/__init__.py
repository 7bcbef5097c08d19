"""A seeded adversary for all that is built around a game: lobbies, watchers, cups and `stats`."""
