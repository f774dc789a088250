"""Formulas as text, LaTeX, MathML and sympy, and results as documents and pictures."""
