"""Facts and policy in; the verdict out. No I/O, no clock."""
