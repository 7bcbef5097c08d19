"""Sessions to steer, on loopback or in memory."""
