"""What Python runs first in each process that a test starts."""
