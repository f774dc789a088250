"""Concept learning (Mitchell, chapter 2; Zhou, chapter 1)."""
