"""Hidden Markov models with discrete symbols (Li Hang, chapter 10; Rabiner, 1989)."""
