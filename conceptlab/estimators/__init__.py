"""scikit-learn estimators, which only adapt the learners."""
