"""Cutting a grown tree back, and the record of each decision."""
