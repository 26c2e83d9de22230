"""The Proof Replay daemon."""
