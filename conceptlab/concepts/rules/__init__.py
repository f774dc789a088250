"""Sets of conjunctive rules, learnt by sequential covering (Mitchell, 10.2)."""
