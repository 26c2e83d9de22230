"""Finds the files that were only formatted after a test run saw them, which leaves that run fresh."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.changes.change_set import versions_of
from proof_replay_server.model.changes import ChangedStatement
from proof_replay_server.model.trees import UNKNOWN_CONTENT, Delta, FileKind


def with_reformatted_versions(
    comparison: Comparison, trees: Iterable[Delta]
) -> tuple[tuple[ChangedStatement, ...], frozenset[tuple[str, str | None]]]:
    """The changed statements, each with its place in such versions, and those versions. None is the baseline's."""
    sources, baseline, now = comparison.sources, comparison.run.baseline, comparison.now
    seen = {(path, tree.get(path, baseline.get(path))) for tree in trees for path in tree.keys() | comparison.delta}
    alike: defaultdict[str, set[str]] = defaultdict(set)
    for path, digest in (version for version in seen if version[0] not in comparison.switched_files):
        is_other_version = digest and path in now and digest not in (now[path], UNKNOWN_CONTENT)
        if digest and is_other_version and sources.is_same_code(path, digest, now[path]):
            alike[path].add(digest)
    statements: list[ChangedStatement] = []
    for path, digest, *former in versions_of(comparison.changed(FileKind.SOURCE), baseline, now):
        own = sources.statements(path, digest, *former)
        earlier = {other: sources.statements(path, other, *former) for other in alike[path]}
        # Probes are known by offset, so each statement must be found again in the version that had them.
        alike[path] = {other for other, found in earlier.items() if [s.kind for s in found] == [s.kind for s in own]}
        statements += (
            replace(statement, reformatted={other: earlier[other][position] for other in alike[path]})
            if alike[path]
            else statement
            for position, statement in enumerate(own)
        )
    pairs = ((path, digest) for path, digests in alike.items() for digest in digests)
    return tuple(statements), frozenset(
        (path, None if digest == baseline.get(path) else digest) for path, digest in pairs
    )
