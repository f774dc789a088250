"""Hypothesis languages: what each can say, and how its version spaces are searched."""
