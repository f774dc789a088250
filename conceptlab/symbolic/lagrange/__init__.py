"""From a primal problem to its Lagrangian, KKT conditions and dual, by one procedure."""
