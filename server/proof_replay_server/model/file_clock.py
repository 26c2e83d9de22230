"""The clock that stamps files. On a network share, or in a container's mounted folder, it is another machine's."""

from typing import NamedTuple

# Files are stamped by a coarse clock, which lags behind the true one.
TOLERANCE_NS = 50 * 10**6
_SECOND_NS = 10**9


class FileClock(NamedTuple):
    # How far it is ahead of this machine's.
    offset_ns: int = 0

    @classmethod
    def from_sample(cls, before_ns: int, stamp_ns: int, after_ns: int) -> "FileClock":
        """From the stamp of a write between two readings of this machine's clock."""
        # Some file systems count in steps of two seconds.
        lag_ns = 2 * _SECOND_NS if stamp_ns % _SECOND_NS == 0 else 0
        if before_ns - lag_ns - TOLERANCE_NS <= stamp_ns <= after_ns:
            return cls()
        # Of the possible offsets, the one by which files seem newest, since that never passes an edit for an old one.
        return cls(stamp_ns - after_ns)

    def time_of(self, stamp_ns: int) -> int:
        return stamp_ns - self.offset_ns
