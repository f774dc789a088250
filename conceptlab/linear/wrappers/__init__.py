"""Learners made of any other learner, for many classes and for rare ones."""
