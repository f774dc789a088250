"""A normal form for sums over symbolic ranges: polynomials whose atoms may be sums."""
