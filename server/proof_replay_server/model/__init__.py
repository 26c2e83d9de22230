"""Domain types, errors and the config schema. Imports no other part."""
