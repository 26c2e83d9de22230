"""A folder's graph with no daemon, and its search for the edges into a node beside resolving every file."""

import random
from collections import defaultdict
from pathlib import Path

from proof_replay_server.graph.index import Index
from proof_replay_server.graph.resolve.code_graph import CodeGraph
from proof_replay_server.graph.view import View
from proof_replay_server.model.trees import content_hash

LEFT_OUT = {".proof-replay", ".git", "node_modules"}


def graph_on(root, give_way=lambda: None):
    paths = (path for path in root.rglob("*") if path.is_file() and LEFT_OUT.isdisjoint(path.relative_to(root).parts))
    contents = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    blobs = {content_hash(content): content for content in contents.values()}
    graph = CodeGraph(Index(root, Path(":memory:"), blobs.get, str), blobs.get, give_way)
    graph.apply({path: content_hash(content) for path, content in contents.items()})
    return graph


def links_by_target(graph):
    found = defaultdict(list)
    for path in sorted(graph.files):
        for link in graph.links_from(path):
            found[link.target].append(link)
    return found


def missed_by_search(graph, most=None):
    """The nodes for which the search gives other edges. With `most`, those that other files lead to are sampled."""
    expected, view = links_by_target(graph), View(graph, lambda _: {})
    targets = sorted(expected)
    if most:
        shared = [t for t in targets if any(graph.file_of(link.source) != graph.file_of(t) for link in expected[t])]
        targets = random.Random(0).sample(shared, min(most, len(shared)))
    return [view.node(target) for target in targets if list(graph.links_into([target])) != expected[target]]
