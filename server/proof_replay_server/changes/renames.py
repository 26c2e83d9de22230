"""Which added files are deleted ones under a new name, for a reviewer. The verdict has a stricter rule of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from proof_replay_server.model.diffs import lines_of
from proof_replay_server.model.trees import ReadBlob, Tree

_LEAST_SHARED = 0.5
# A line that more files have says nothing about which of them is meant, and would make the search quadratic.
_MOST_HOLDERS = 20


def renames(deleted: Tree, added: Tree, read_blob: ReadBlob) -> dict[str, str]:
    """From each new path to the old one. The two have the same content, or at least half of their lines in common."""
    by_content = defaultdict(list)
    for path, digest in reversed(list(deleted.items())):
        by_content[digest].append(path)
    found = {path: by_content[digest].pop() for path, digest in added.items() if by_content[digest]}
    left = {path: digest for digest, paths in by_content.items() for path in paths}
    others = {path: digest for path, digest in added.items() if path not in found}
    for _, path, old_path in sorted(_alike(left, others, read_blob), reverse=True) if left and others else ():
        if path not in found and old_path in left:
            del left[old_path]
            found[path] = old_path
    return found


def _alike(deleted: Tree, added: Tree, read_blob: ReadBlob) -> Iterator[tuple[float, str, str]]:
    def lines(digest: str) -> set[str]:
        """Without those that hold only a bracket or two."""
        return {line for line in map(str.strip, lines_of(read_blob(digest) or b"")) if len(line) > 3}

    old = {path: lines(digest) for path, digest in deleted.items()}
    holders = defaultdict(list)
    for path, own in old.items():
        for line in own:
            holders[line].append(path)
    for path, digest in added.items():
        new = lines(digest)
        votes = Counter(holder for line in new if len(holders[line]) <= _MOST_HOLDERS for holder in holders[line])
        for old_path, _ in votes.most_common(3):
            if (shared := len(new & old[old_path]) / max(len(new), len(old[old_path]))) >= _LEAST_SHARED:
                yield shared, path, old_path
