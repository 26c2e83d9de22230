"""The client of the Proof Replay daemon. Importing it starts nothing."""
