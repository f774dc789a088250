"""The exit statuses of a command that read its input."""

DONE, REFUTED, UNDECIDED = 0, 1, 3
