"""Proofs: the normal form first, then cited equations, cases, and an SMT solver."""
