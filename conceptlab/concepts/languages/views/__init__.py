"""Those answers as blocks, JSON and pictures."""
