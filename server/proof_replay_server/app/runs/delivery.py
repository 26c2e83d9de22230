"""The snapshot of what a run delivered."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.edited_nodes import describe_edits, file_changes
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.graph.node_ids import file_node_id
from proof_replay_server.model.events import EventType, TestCompleted
from proof_replay_server.model.evidence import Execution
from proof_replay_server.model.limits import MAX_DELIVERY_DIFF_CHARACTERS
from proof_replay_server.model.session_events import Delivery, FileEdit

_FILES_WITH_IMPORTERS = 10
_PARSING_SECONDS = 1


def store_delivery(ledger: Ledger, comparison: Comparison | None, edits: Sequence[FileEdit]) -> str:
    """Stores the delivery, and returns the hash of its blob."""
    if comparison is None or not edits:
        return ledger.blobs.put_value(Delivery())
    edited = describe_edits(comparison.sources, comparison.index, edits, MAX_DELIVERY_DIFF_CHARACTERS)
    delivered = set(edited.nodes)
    scripts = [
        edit.path for edit in edits if edit.after and comparison.sources.languages.is_in_graph(edit.path, edit.after)
    ]
    verified: list[str] = []
    parses_until = time.monotonic() + _PARSING_SECONDS
    neighbours = [
        importer
        for path in scripts[:_FILES_WITH_IMPORTERS]
        for importer in comparison.index.importers(path, comparison.now, parses_until)
    ]
    for _, completed in comparison.run.all(EventType.TEST_COMPLETED, TestCompleted):
        for stored in completed.test_runs:
            run = ledger.test_run(stored.blob)
            current = {path for path in scripts if path in run.loaded and run.tree.get(path) == comparison.now[path]}
            verified += map(file_node_id, sorted(current))
            for execution in ledger.blobs.get_value(stored.executions_blob, list[Execution]) if current else ():
                if execution.file in current and execution.node_id in delivered:
                    verified.append(execution.node_id)
                    neighbours += filter(None, execution.test_files)
    ran = set(verified)
    references = (node for node in (*edited.parents, *map(file_node_id, neighbours)) if node not in delivered)
    return ledger.blobs.put_value(
        Delivery(
            diff=edited.diff,
            delivered=tuple(edited.nodes),
            verified=tuple(dict.fromkeys(verified)),
            references=tuple(dict.fromkeys(references)),
            files=tuple(
                replace(file, is_verified=file_node_id(file.path) in ran)
                for file in file_changes(comparison.index, edits, delivered)
            ),
        )
    )
