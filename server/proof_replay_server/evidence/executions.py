"""V8's call counts, tied to the functions and tests of the index."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from proof_replay_server.model.evidence import Execution
from proof_replay_server.model.outline import CodeNode, Outline

# A function as V8 counted it: its first and last offset in the source, and its calls.
Counted = tuple[int, int, int]
# Room for `export default async` and the like, to which a compiler may map a function's start.
_MODIFIERS_LENGTH = 32


class ExecutionCounter:
    def __init__(self, outline_of: Callable[[str], Outline | None]) -> None:
        self._outline_of = outline_of
        self._counts: Counter[tuple[str, CodeNode]] = Counter()
        # Node id -> test file -> the calls under it, or None if they cannot be told from those under another.
        self._test_files: defaultdict[str, dict[str, int | None]] = defaultdict(dict)
        self._matches: dict[tuple[str, int, int], CodeNode | None] = {}

    def add(self, file: str, functions: Iterable[Counted], test_files: Iterable[str]) -> None:
        # V8 lists outer functions first. A second match is a compiler's helper inside the first.
        counts: dict[CodeNode, int] = {}
        for first, last, count in functions:
            if (file, first, last) not in self._matches:
                self._matches[file, first, last] = _match(self._outline_of(file), first, last)
            if node := self._matches[file, first, last]:
                counts.setdefault(node, count)
        under = set(test_files)
        for node, count in counts.items():
            self._counts[file, node] += count
            known = self._test_files[node.id]
            for test_file in under:
                earlier = known.get(test_file, 0)
                known[test_file] = earlier + count if earlier is not None and len(under) == 1 else None

    def executions(self) -> list[Execution]:
        return [
            self._execution(file, node, count)
            for (file, node), count in sorted(self._counts.items(), key=lambda item: (item[0][0], item[0][1].start))
        ]

    def _execution(self, file: str, node: CodeNode, count: int) -> Execution:
        known = self._test_files[node.id]
        test_files = tuple(sorted(known))
        calls = tuple(known[test_file] or 0 for test_file in test_files)
        return Execution(node.id, node.kind, node.label, file, node.line, count, test_files, calls)


def _match(outline: Outline | None, first: int, last: int) -> CodeNode | None:
    """The function whose head holds the first offset, and whose body holds the last."""
    nodes = outline.nodes if outline else ()
    index = bisect_right(nodes, first, key=lambda node: node.start)
    for node in nodes[max(0, index - 1) : index + 1]:
        if node.start - _MODIFIERS_LENGTH <= first < node.body_start <= last <= node.end:
            return node
        # When TypeScript compiles `async` away, it maps nothing of an empty method but its name.
        if node.start <= first == last < node.body_start and node.form == "method" and "async" in node.modifiers:
            return node
    return None
