"""Marking tables of gains and whole trees, and making exercises of both."""
