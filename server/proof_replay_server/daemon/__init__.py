"""Process lifetime: lock, socket, wiring and logs."""
