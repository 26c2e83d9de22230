"""The errors that the client raises."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

T = TypeVar("T")


class ProofReplayError(Exception):
    """`slug` names the kind of error; docs/cli.md explains each."""

    def __init__(self, message: str, slug: str) -> None:
        super().__init__(message)
        self.slug = slug


class DaemonGone(ProofReplayError):
    """The daemon stopped during a call. It is safe to repeat the call."""


class DaemonFrozen(ProofReplayError):
    """The daemon's process exists, but shows no sign of life."""

    def __init__(self) -> None:
        cause = "the daemon does not answer, and may be frozen: run `proof-replay daemon stop`, and try again"
        super().__init__(cause, "daemon-unavailable")


def with_own_errors(kind: type[T]) -> type[T]:
    """Makes a class's public methods raise ProofReplayError when protobuf refuses a value or a file access fails."""
    for name, method in list(vars(kind).items()):
        if isfunction(method) and not name.startswith("_"):
            setattr(kind, name, _guarded(method))
    return kind


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except UnicodeEncodeError as error:
            raise ProofReplayError(
                f"{error.object[:60]!a} is not valid text in {error.encoding}", "bad-input"
            ) from error
        except ValueError as error:
            raise ProofReplayError(str(error), "bad-input") from error
        except OSError as error:
            raise ProofReplayError(str(error), "storage-failed") from error

    return call
