"""Sockets, and networks made of namespaces."""
