"""The graph as plain data. proto/proof_replay/v1/graph.proto explains each field."""

from dataclasses import dataclass, field


@dataclass
class Observation:
    test_files: list[str]
    count: int
    stale: bool
    test_run_id: str
    calls_by_file: list[int] = field(default_factory=list)


@dataclass
class Node:
    id: str
    kind: str
    label: str
    file: str
    line: int
    end_line: int
    qualified_name: str
    form: str
    parameters: list[str]
    return_type: str
    fields: list[str]
    modifiers: list[str]
    frameworks: list[str]
    package_manager: str
    entry_files: list[str]
    problem: str
    observed: list[Observation]
    role: str = ""
    parent_id: str = ""
    within: str = ""
    in_test_file: bool = False
    never_ran: bool = False


@dataclass
class Edge:
    source: str
    target: str
    kind: str
    line: int
    confidence: str
    reason: str
    arguments: list[str]


@dataclass
class Subgraph:
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


@dataclass
class AffectedTest:
    file: str
    relation: str
    reason: str
    stale: bool
