from collections.abc import Iterator

import grpc

from proof_replay_server.app.history.claims import Claim, record_claims
from proof_replay_server.app.history.garbage import GarbageCollector
from proof_replay_server.app.history.import_history import import_lines
from proof_replay_server.app.history.list_events import list_events, output_of, watch_events
from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.state.change_feed import ChangeFeed
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.rpc.errors import explained, rpc
from proof_replay_server.rpc.messages import fields_of
from proof_replay_stubs import ledger_pb2 as pb
from proof_replay_stubs.ledger_pb2_grpc import LedgerServicer


class LedgerService(LedgerServicer):
    def __init__(self, ledger: Ledger, ingester: Ingester, feed: ChangeFeed, collector: GarbageCollector) -> None:
        self._ledger = ledger
        self._ingester = ingester
        self._feed = feed
        self._collector = collector

    @rpc
    def AppendEvent(self, request: pb.AppendEventRequest) -> pb.AppendEventResponse:
        (event,) = record_claims(self._ledger, [_claim_of(request)])
        return pb.AppendEventResponse(event=fields_of(event))

    def AppendEvents(
        self, batches: Iterator[pb.AppendEventsRequest], call: grpc.ServicerContext
    ) -> Iterator[pb.AppendEventsResponse]:
        with explained(call, "AppendEvents"), self._feed.streaming():
            for batch in batches:
                events = record_claims(self._ledger, list(map(_claim_of, batch.events)))
                yield pb.AppendEventsResponse(seqs=[event.seq for event in events])

    @rpc
    def ListEvents(self, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
        events = list_events(
            self._ledger,
            self._ingester,
            request.run_id,
            request.after_seq,
            request.page_size,
            all_runs=request.all_runs,
        )
        return pb.ListEventsResponse(events=fields_of(events))

    def WatchEvents(
        self, request: pb.WatchEventsRequest, call: grpc.ServicerContext
    ) -> Iterator[pb.WatchEventsResponse]:
        call.add_callback(self._feed.note)
        after_seq = request.after_seq if request.HasField("after_seq") else None
        with explained(call, "WatchEvents"):
            for events, last_seq, files_changed in watch_events(
                self._ledger, self._feed, request.run_id, after_seq, call.is_active
            ):
                yield pb.WatchEventsResponse(events=fields_of(events), last_seq=last_seq, files_changed=files_changed)

    @rpc
    def GetOutput(self, request: pb.GetOutputRequest) -> pb.GetOutputResponse:
        return pb.GetOutputResponse(output=fields_of(output_of(self._ledger, request.event_id)))

    @rpc
    def ImportEvents(self, request: pb.ImportEventsRequest) -> pb.ImportEventsResponse:
        return pb.ImportEventsResponse(**fields_of(import_lines(self._ledger, request.lines, request.first_line)))

    @rpc
    def CollectGarbage(self, request: pb.CollectGarbageRequest) -> pb.CollectGarbageResponse:
        return pb.CollectGarbageResponse(**self._collector.collect(request.older_than_seconds)._asdict())


def _claim_of(request: pb.AppendEventRequest) -> Claim:
    return Claim(*(getattr(request, name) for name in Claim._fields))
