"""Two numbers that move apart: that of the wire, and that of what players sign and store."""

PROTOCOL = 3  # peers meet only if theirs are equal, so a changed message takes the next
NEWEST = 3  # of an opening, and so of its statements and record; every earlier one is still read
