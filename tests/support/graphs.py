"""A graph export, in words that a test can spell."""

import shutil


class Exported:
    def __init__(self, project):
        whole = project.workspace.graph.export()
        self.nodes, self.all_edges = whole.nodes, whole.edges
        self._by_id = {node.id: node for node in whole.nodes}
        assert len(self._by_id) == len(whole.nodes)

    def edges(self, kind):
        """Each as `source -> target`."""
        return {self.name_of(edge) for edge in self.all_edges if edge.kind == kind}

    def edge(self, name, kind="calls"):
        return next(edge for edge in self.all_edges if edge.kind == kind and self.name_of(edge) == name)

    def name_of(self, edge):
        return " -> ".join(name_of(self._by_id[end]) for end in (edge.source, edge.target))

    def named(self, kind):
        return {name_of(node): node for node in self.nodes if node.kind == kind}


def name_of(node):
    return node.qualified_name or node.label


def empty(project):
    for entry in project.root.iterdir():
        if entry.name != ".proof-replay":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return project
