"""The hook client. It runs for each of an agent's tool calls, so its usual path imports next to nothing."""
