"""Formulas over the columns, and the concepts that they mean."""
