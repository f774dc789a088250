"""C4.5rules: from an unpruned tree to a short list of rules (Quinlan, chapter 5)."""
