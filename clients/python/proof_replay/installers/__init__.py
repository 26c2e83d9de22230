"""Puts the hooks, the recorder and the skill into an agent's settings, and takes them out again."""
