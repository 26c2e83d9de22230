"""Source to per-file facts, facts to a resolved graph, and queries on it."""
