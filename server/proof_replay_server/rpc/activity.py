"""Tells how long nobody has called."""

import time
from typing import Any

import grpc


class Activity(grpc.ServerInterceptor):
    def __init__(self) -> None:
        self._last = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._last

    def note(self) -> None:
        self._last = time.monotonic()

    def intercept_service(self, continuation: Any, handler_call_details: grpc.HandlerCallDetails) -> Any:
        self.note()
        return continuation(handler_call_details)
