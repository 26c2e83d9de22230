from collections.abc import Iterator

import grpc

from proof_replay_server.app.claims import record_claim
from proof_replay_server.app.context import Context
from proof_replay_server.app.list_events import list_events, output_of, watch_events
from proof_replay_server.rpc.errors import explained, rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_stubs import ledger_pb2 as pb
from proof_replay_stubs.ledger_pb2_grpc import LedgerServicer


class LedgerService(LedgerServicer):
    def __init__(self, context: Context) -> None:
        self._context = context

    @rpc
    def AppendEvent(self, request: pb.AppendEventRequest) -> pb.AppendEventResponse:
        event = record_claim(
            self._context,
            run_id=request.run_id,
            event_id=request.id,
            event_type=request.type,
            status=request.status,
            node_ids=request.node_ids,
            data=request.data_json,
        )
        return pb.AppendEventResponse(event=fields_of(event))

    @rpc
    def ListEvents(self, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
        events = list_events(self._context, request.run_id, request.after_seq, request.page_size)
        return pb.ListEventsResponse(events=fields_of(events))

    def WatchEvents(
        self, request: pb.WatchEventsRequest, call: grpc.ServicerContext
    ) -> Iterator[pb.WatchEventsResponse]:
        call.add_callback(self._context.feed.note)
        after_seq = request.after_seq if request.HasField("after_seq") else None
        with explained(call, "WatchEvents"):
            for events, last_seq, files_changed in watch_events(
                self._context, request.run_id, after_seq, call.is_active
            ):
                yield pb.WatchEventsResponse(events=fields_of(events), last_seq=last_seq, files_changed=files_changed)

    @rpc
    def GetOutput(self, request: pb.GetOutputRequest) -> pb.GetOutputResponse:
        return pb.GetOutputResponse(output=output_of(self._context, request.event_id))
