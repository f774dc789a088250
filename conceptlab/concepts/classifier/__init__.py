"""A version space as a model that predicts."""
