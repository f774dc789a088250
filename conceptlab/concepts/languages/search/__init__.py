"""Algorithms that find, list and count hypotheses."""
