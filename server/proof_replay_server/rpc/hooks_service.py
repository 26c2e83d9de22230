from proof_replay_hook.masking import masked_json, without_tags
from proof_replay_server.app.hooks.handler import HookCall, HookHandler
from proof_replay_server.rpc.errors import rpc
from proof_replay_stubs import hooks_pb2 as pb
from proof_replay_stubs.hooks_pb2_grpc import HooksServicer


class HooksService(HooksServicer):
    def __init__(self, handler: HookHandler) -> None:
        self._handler = handler

    @rpc
    def Handle(self, request: pb.HandleRequest) -> pb.HandleResponse:
        call = HookCall(
            request.id, request.agent, request.payload, request.is_oversized, request.is_redirected, request.relay
        )
        answer = self._handler.handle(call)
        output = without_tags(masked_json(answer.output))
        return pb.HandleResponse(output=output, redirect_root=answer.redirect_root, relay=answer.relay)
