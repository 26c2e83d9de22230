"""Gives the calls that an agent or a user waits for the right of way over the graph's queries."""

from typing import Any

import grpc

from proof_replay_server.app.graph.right_of_way import RightOfWay

_URGENT = ("/proof_replay.v1.Hooks/", "/proof_replay.v1.Proof/")


class Urgency(grpc.ServerInterceptor):
    def __init__(self, right_of_way: RightOfWay) -> None:
        self._right_of_way = right_of_way

    def intercept_service(self, continuation: Any, handler_call_details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(handler_call_details)
        if not (handler and handler.unary_unary and handler_call_details.method.startswith(_URGENT)):
            return handler
        return handler._replace(unary_unary=self._right_of_way.taken()(handler.unary_unary))
