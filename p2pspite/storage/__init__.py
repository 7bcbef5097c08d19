"""The data folder, and each kind of file in it."""
