"""Writing plugins, and letting bots play."""
