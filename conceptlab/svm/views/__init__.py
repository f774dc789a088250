"""A support vector machine as text, working and plots."""
