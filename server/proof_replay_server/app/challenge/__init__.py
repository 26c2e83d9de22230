"""Challenging a proof. The daemon keeps no state between calls: it works out the next trial from those on record."""
