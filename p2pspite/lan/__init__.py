"""A table on the LAN: its lobby, its game, the journal, and all timing."""
