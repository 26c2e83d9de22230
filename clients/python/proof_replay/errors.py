"""The errors that the client raises."""


class ProofReplayError(Exception):
    """`slug` names the kind of error; docs/cli.md explains each."""

    def __init__(self, message: str, slug: str) -> None:
        super().__init__(message)
        self.slug = slug


class DaemonGone(ProofReplayError):
    """It went away during a call, which may be made again."""
