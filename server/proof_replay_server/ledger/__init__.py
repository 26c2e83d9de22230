"""The durable record: events, blobs, migrations and the hash chain."""
