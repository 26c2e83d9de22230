"""The package's version. It stands here because the daemon and its clients compare theirs."""

VERSION = "0.6.0"
