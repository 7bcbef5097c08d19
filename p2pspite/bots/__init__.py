"""The hook, loading plugins, running them apart, and the built-in bots."""
