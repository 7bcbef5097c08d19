"""The versions of the table's protocol. A table speaks the newest that all its peers know."""

OLDEST = 1
NEWEST = 2
