"""The table's protocol: messages in, messages and events out, with no I/O and no clock."""
