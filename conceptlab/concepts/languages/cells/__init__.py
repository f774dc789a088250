"""Columns as cells, the instances and rows made of them, and concepts as boxes."""
