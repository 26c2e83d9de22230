"""Sessions and their cycles, as projections of the ledger's events. No I/O."""
