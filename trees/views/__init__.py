"""A tree as text, rules, working, a picture and code."""
