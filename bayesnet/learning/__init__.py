"""Learning a network's tables from rows, and the EM loop that other models share."""
