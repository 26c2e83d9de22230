"""Exports and imports the ledger as NDJSON, in the event schema of the earlier npm package."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from proof_replay.connection import call
from proof_replay.errors import ProofReplayError
from proof_replay.event_links import LINKS, EventLinks
from proof_replay.roots import STATE_FOLDER
from proof_replay.session_types import Session
from proof_replay.types import Event, Imported
from proof_replay_stubs.ledger_pb2 import ImportEventsRequest
from proof_replay_stubs.ledger_pb2_grpc import LedgerStub

NPM_LEDGER = "events.ndjson"

_IMPORTED = "imported_"
# An event's data is limited to 1 MiB, but JSON escapes can make its line longer.
_MOST_LINE_BYTES = 4 * 1024 * 1024
_BATCH_BYTES = 256 * 1024
_MOST_WARNINGS = 20


def exported(events: Iterable[Event], read_session: Callable[[str], Session]) -> Iterator[dict[str, Any]]:
    linker = EventLinks(read_session)
    for event in events:
        if event.id.startswith(_IMPORTED) and isinstance(event.data.get("imported"), dict):
            links, event_id = event.data.pop("imported"), event.id.removeprefix(_IMPORTED)
        else:
            links, event_id = linker.of(event), event.id
        yield {
            "schemaVersion": 2,
            "id": event_id,
            "seq": event.seq,
            "timestamp": event.timestamp,
            "runId": event.run_id,
            **{name: links.get(name) for name in LINKS},
            "type": event.type,
            "status": event.status,
            "nodeIds": event.node_ids,
            "data": event.data,
            "origin": event.origin,
        }


def import_history(root: Path, given: Path) -> Imported:
    places = (given, given / NPM_LEDGER, given / STATE_FOLDER / NPM_LEDGER)
    path = next((place for place in places if place.exists() and not place.is_dir()), None)
    if path is None:
        raise ProofReplayError(f"{given} is neither a file nor a folder that contains {NPM_LEDGER}", "bad-input")
    total, left_out = Imported(0, 0, [], []), 0
    with path.open("rb") as file:
        for request in _batches(file):
            reply = call(root, lambda channel: LedgerStub(channel).ImportEvents(request))  # noqa: B023
            total.added += reply.added
            total.known += reply.known
            total.run_ids += reply.run_ids
            total.warnings += reply.warnings[: _MOST_WARNINGS - len(total.warnings)]
            left_out += len(reply.warnings)
            if left_out >= _MOST_WARNINGS and not total.added + total.known:
                break
    if left_out and not total.added + total.known:
        raise ProofReplayError(f"{path} holds no events as UTF-8 NDJSON: {total.warnings[0]}", "bad-input")
    total.run_ids = list(dict.fromkeys(total.run_ids))
    total.warnings += [f"{left_out - _MOST_WARNINGS} more lines are left out"] if left_out > _MOST_WARNINGS else []
    return total


def _batches(file: BinaryIO) -> Iterator[ImportEventsRequest]:
    request, size = ImportEventsRequest(first_line=1), 0
    while line := file.readline(_MOST_LINE_BYTES):
        number = request.first_line + len(request.lines)
        if len(line) == _MOST_LINE_BYTES:
            yield request
            raise ProofReplayError(f"line {number} is over 4 MiB: only those before it were imported", "bad-input")
        request.lines.append(line)
        size += len(line)
        if size > _BATCH_BYTES:
            yield request
            request, size = ImportEventsRequest(first_line=number + 1), 0
    yield request
