"""The language server. It shows the daemon's marks, and decides nothing."""
