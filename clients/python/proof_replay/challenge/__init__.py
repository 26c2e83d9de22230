"""Runs the trials of a challenge, which the daemon plans, in a scratch copy."""
