"""The graph as clients see it. The fields mirror graph.proto, which explains them."""

from msgspec import Struct


class Observation(Struct, frozen=True):
    test_files: tuple[str, ...]
    count: int
    stale: bool
    test_run_id: str
    calls_by_file: tuple[int, ...] = ()


class Node(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    label: str
    file: str
    line: int = 1
    end_line: int = 1
    qualified_name: str = ""
    form: str = ""
    parameters: tuple[str, ...] = ()
    return_type: str = ""
    fields: tuple[str, ...] = ()
    modifiers: tuple[str, ...] = ()
    frameworks: tuple[str, ...] = ()
    package_manager: str = ""
    entry_files: tuple[str, ...] = ()
    problem: str = ""
    observed: tuple[Observation, ...] = ()
    role: str = ""
    parent_id: str = ""
    within: str = ""
    in_test_file: bool = False
    never_ran: bool = False


class Edge(Struct, frozen=True, array_like=True, gc=False):
    source: str
    target: str
    kind: str
    line: int = 0
    confidence: str = "high"
    reason: str = ""
    arguments: tuple[str, ...] = ()


class Subgraph(Struct, frozen=True):
    nodes: list[Node] = []
    edges: list[Edge] = []
    truncated: bool = False


class Contents(Struct, frozen=True):
    graph: Subgraph
    trail: list[Node]
    file_counts: dict[str, int] = {}


class AffectedTest(Struct, frozen=True):
    file: str
    # observed or static.
    relation: str
    reason: str
    stale: bool = False
