"""Counterexamples: small worlds of numbers, checked exactly or with rigorous bounds."""
