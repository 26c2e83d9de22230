"""Use cases, one a module: they gather facts, call proof and append events."""
