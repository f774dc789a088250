"""The learners of networks and mixtures, with their results and commands."""
