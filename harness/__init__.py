"""What the tests and the scripts share. It imports neither, and is not installed."""
