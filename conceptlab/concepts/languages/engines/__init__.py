"""Each language, with the searches that suit it."""
