"""Seeded schedules of faults and of dishonest peers, checked after every step."""
