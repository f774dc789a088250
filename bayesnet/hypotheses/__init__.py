"""Bayesian learning over a finite set of hypotheses (Mitchell, 6.2 to 6.8)."""
