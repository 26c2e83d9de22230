"""The index: the functions, tests, statements and imports of every file."""
