"""Marking posteriors, and making exercises of them."""
