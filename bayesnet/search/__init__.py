"""Learning a network's structure from rows."""
