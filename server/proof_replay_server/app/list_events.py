"""Use case: a page of a run's events."""

from itertools import accumulate

from proof_replay_server.app.context import Context
from proof_replay_server.app.ingest import collect_spool
from proof_replay_server.app.runs import resolve_run_id
from proof_replay_server.model.events import Event
from proof_replay_server.model.limits import MIB

_PAGE_EVENTS = 500
_PAGE_BYTES = 2 * MIB


def list_events(context: Context, run_id: str, after_seq: int, page_size: int) -> list[Event]:
    collect_spool(context)
    limit = page_size if 0 < page_size < _PAGE_EVENTS else _PAGE_EVENTS
    events = context.events.page(resolve_run_id(context, run_id, may_be_closed=True), after_seq, limit)
    sizes_before = accumulate((len(event.data_json.encode()) for event in events), initial=0)
    return [event for event, size in zip(events, sizes_before, strict=False) if size < _PAGE_BYTES]
