"""Works out the files as they were when a runner started, from the trees before and after the whole command."""

from collections.abc import Mapping
from typing import NamedTuple

from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.file_clock import TOLERANCE_NS, FileClock
from proof_replay_server.model.trees import (
    UNKNOWN_CONTENT,
    Delta,
    Snapshot,
    Tree,
    apply_delta,
    changed_since,
    delta_between,
    tree_of,
)


class TreeAtStart(NamedTuple):
    tree: Tree
    created: dict[str, str]
    rewritten: dict[str, str]
    written_after: dict[str, str]


def tree_at_start(
    before: Tree,
    after: Snapshot,
    loaded: Mapping[str, set[str]],
    runner_ns: tuple[int, int],
    command_end_ns: int,
    languages: Languages,
    clock: FileClock,
    scanned_ns: int,
) -> TreeAtStart:
    """`loaded` holds the hashes of scripts as the run loaded them. They outrank any reasoning from times.

    `after` was read by `scanned_ns`, and `clock` stamped it.
    """
    started_ns, ended_ns = runner_ns
    found = TreeAtStart({}, {}, {}, {})
    now = tree_of(after)
    # How the tree at the start differs from that.
    earlier: Delta = {path: UNKNOWN_CONTENT for path, digest in delta_between(before, now).items() if digest is None}
    for path, (digest, stamp_ns) in changed_since(after, started_ns + clock.offset_ns).items():
        changed_ns = clock.time_of(stamp_ns)
        # A time after the scan was stamped before the clock was set back. A later write would have replaced it.
        is_older_than_the_end = changed_ns <= ended_ns or changed_ns > scanned_ns + TOLERANCE_NS
        if is_older_than_the_end and before.get(path) == digest:
            continue
        if path not in before:
            earlier[path] = None
            # A report may still be written after the runner ends, by `| tee`. Code may not.
            if changed_ns <= (ended_ns if languages.is_measured(path, digest) else command_end_ns):
                found.created[path] = digest
        else:
            earlier[path] = UNKNOWN_CONTENT
            if changed_ns <= ended_ns:
                found.rewritten[path] = digest
            elif changed_ns <= command_end_ns:
                found.written_after[path] = digest
    for path, digests in loaded.items():
        if earlier.get(path) or (path in after and path not in found.created):
            earlier[path] = next(iter(digests)) if len(digests) == 1 else UNKNOWN_CONTENT
    return found._replace(tree=apply_delta(now, earlier))
