"""What a log and its tables' records come to: results, standings and the next round."""
