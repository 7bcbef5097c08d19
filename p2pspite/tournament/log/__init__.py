"""The organiser's signed log: its entries, the checks on them, and its folder on disk."""
