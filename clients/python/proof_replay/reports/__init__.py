"""A report in each of its formats. Text from a user or a test stays text in all of them."""
