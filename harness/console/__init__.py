"""The console, in a pseudo-terminal or in memory."""
