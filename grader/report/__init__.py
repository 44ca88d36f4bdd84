"""Pages, the terminal, JSON and class analytics, all rendered from results."""
