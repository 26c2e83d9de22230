"""Turns the errors of a use case into gRPC statuses."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TypeVar

import grpc

from proof_replay_hook.masking import shown
from proof_replay_server.model import errors

log = logging.getLogger(__name__)

Self = TypeVar("Self")
Request = TypeVar("Request")
Response = TypeVar("Response")

SLUG_KEY = "proof-replay-error"
_MESSAGE_LENGTH = 600
_CODES = {
    errors.BadInput: grpc.StatusCode.INVALID_ARGUMENT,
    errors.BadConfig: grpc.StatusCode.FAILED_PRECONDITION,
    errors.NotFound: grpc.StatusCode.NOT_FOUND,
    errors.LedgerDamaged: grpc.StatusCode.DATA_LOSS,
    errors.StorageFailed: grpc.StatusCode.RESOURCE_EXHAUSTED,
}


def rpc(method: Callable[[Self, Request], Response]) -> Callable[[Self, Request, grpc.ServicerContext], Response]:
    @wraps(method)
    def handle(self: Self, request: Request, call: grpc.ServicerContext) -> Response:
        with explained(call, method.__name__):
            return method(self, request)

    return handle


@contextmanager
def explained(call: grpc.ServicerContext, name: str) -> Iterator[None]:
    """For a method that streams its replies."""
    try:
        yield
    except errors.ProofReplayError as error:
        failure = error
    except OSError as error:
        failure = errors.StorageFailed(str(error))
    except grpc.RpcError:
        # The client went away in mid-stream.
        raise
    except Exception as error:
        log.exception("%s failed", name)
        failure = errors.ProofReplayError(f"the daemon failed ({error!r}): see `proof-replay daemon logs`")
    else:
        return
    call.set_trailing_metadata(((SLUG_KEY, failure.slug),))
    call.abort(_CODES.get(type(failure), grpc.StatusCode.INTERNAL), shown(str(failure))[:_MESSAGE_LENGTH])
