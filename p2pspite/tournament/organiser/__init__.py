"""The one peer that writes the log: it pairs, deals and rules."""
