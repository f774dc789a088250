"""What all learners share: training rows, folds, fills, and the model that they return."""
