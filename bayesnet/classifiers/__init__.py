"""Naive Bayes, its tree-augmented form, and any network as a classifier."""
