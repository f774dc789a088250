"""Trees that are provably the best, and the version space of trees."""
