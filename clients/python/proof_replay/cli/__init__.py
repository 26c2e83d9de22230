"""The `proof-replay` command."""
