"""The graph of the present tree. A file's edges are worked out when first needed, and kept while they hold."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from proof_replay_server.graph.index import Index
from proof_replay_server.graph.node_ids import file_key, file_key_in, file_node_id
from proof_replay_server.graph.resolve.derived import Derived
from proof_replay_server.graph.resolve.file_routes import RouteFile, may_be_route_file, route_file
from proof_replay_server.graph.resolve.holders import Holders
from proof_replay_server.graph.resolve.import_graph import ImportGraph
from proof_replay_server.graph.resolve.linking import Link, Linked, link_file
from proof_replay_server.graph.resolve.route_sites import RouteSite
from proof_replay_server.graph.resolve.routes import Route, Routes
from proof_replay_server.model.trees import Delta, ReadBlob


class CodeGraph:
    def __init__(self, index: Index, read_blob: ReadBlob, give_way: Callable[[], None] = lambda: None) -> None:
        """A query calls `give_way` before each file that it works on."""
        self.index = index
        self.read_blob = read_blob
        self._give_way = give_way
        self.import_graph = ImportGraph(read_blob, index.surface)
        self.tree, self.files = self.import_graph.tree, self.import_graph.files
        self.imports = self.import_graph.imports
        self._by_key: dict[str, str] = {}
        self._routes: Routes | None = None
        self._start_anew()

    def apply(self, delta: Delta) -> None:
        if not delta:
            return
        removed = [path for path, digest in delta.items() if digest is None]
        summaries = self.index.update({path: digest for path, digest in delta.items() if digest}, removed)
        for path in removed:
            self._linked.pop(path, None)
            if path in self.files:
                del self._by_key[file_key(path)]
        self._by_key.update((file_key(path), path) for path in summaries)
        upheaval = self.import_graph.apply(delta, summaries)
        if upheaval.is_total:
            self._start_anew()
            return
        self._link_states.drop(upheaval.keys)
        self._link_states.missing.update(summaries)
        self._route_files.difference_update(delta)
        self._route_files.update(filter(self._may_have_routes, summaries))
        self._forget_routes([path for path in delta if path not in self._route_files])
        if any(path.endswith(".prisma") for path in delta):
            self.__dict__.pop("_prisma_models", None)

    def file_of(self, node_id: str) -> str | None:
        return self._by_key.get(file_key_in(node_id))

    def links_from(self, path: str) -> Iterator[Link]:
        """Every edge that begins in a file, but for `contains`."""
        linked = self._link(path)
        yield from self._import_links(path)
        yield from linked.links
        yield from self._handler_links(path)
        yield from self._request_links(linked)
        yield from self._prisma_links(linked)

    def links_into(self, ids: Collection[str]) -> Iterator[Link]:
        """Every edge that ends at one of these nodes, but for `contains`. It resolves as few files as it can."""
        homes = {node_id: path for node_id in ids if (path := self.file_of(node_id))}
        imported = [path for node_id, path in homes.items() if node_id == file_node_id(path)]
        importers = {importer for path in imported for importer in self.import_graph.importers(path)}
        has_routes = any(node_id.startswith("route:") for node_id in homes)
        requesters = {path for path, summary in self.files.items() if summary.may_request} if has_routes else set()
        holders = self._holders({key: path for key, path in homes.items() if not key.startswith(("file:", "route:"))})
        for path in sorted(importers | requesters | holders):
            links = list(self._import_links(path)) if path in importers else []
            if path in holders or path in requesters:
                linked = self._link(path)
                # A route's id has its full path, for which every file with routes must be resolved.
                is_handled = any(handler in homes for site in linked.routes for handler in site.handlers)
                links += linked.links
                links += self._handler_links(path) if is_handled else ()
                links += self._request_links(linked) if has_routes else ()
                links += self._prisma_links(linked)
            yield from (link for link in links if link.target in homes)

    def routes(self) -> Routes:
        for path in self._route_files & self._link_states.missing:
            self._link(path)
        if self._routes is None:
            self._routes = Routes(self._route_sites, self.manifests.package_of)
        return self._routes

    def routes_in(self, path: str) -> list[Route]:
        has_sites = path in self._route_files and self._link(path).routes
        return self.routes().by_file.get(path, []) if has_sites else []

    def _holders(self, homes: dict[str, str]) -> set[str]:
        """`homes` has the file of each node's id."""
        # Prisma's client reaches a model by its name, with no import of the schema.
        has_models = any(path.endswith(".prisma") for path in homes.values())
        models = [name for name, ids in self._prisma_models.items() if ids[0] in homes] if has_models else []
        paths = set(self.files) if models else self.import_graph.possible_dependents(homes.values())
        holders = Holders(self.import_graph, homes, self._give_way)
        found = holders.among(paths, homes.values(), models)
        for path in paths & self._route_files:
            # `export *` can bring a file's handlers in without naming them.
            exports = file.exports.values() if (file := self._route_file(path)) else ()
            if holders.may_be_handlers or any(name.lower() in holders.names for name in exports if name != "default"):
                found.add(path)
        return found

    def _start_anew(self) -> None:
        self.manifests, self.modules = self.import_graph.manifests, self.import_graph.modules
        self._linked: dict[str, Linked] = {}
        self._link_states = Derived(self.files)
        self._route_files = set(filter(self._may_have_routes, self.files))
        self._route_sites: dict[str, list[RouteSite]] = {}
        self._routes = None
        self.__dict__.pop("_prisma_models", None)

    def _link(self, path: str) -> Linked:
        if path in self._link_states.missing:
            self._give_way()
            body = self.index.body(path, self.tree[path])
            linked = link_file(path, body, self.import_graph.exports, self._route_file(path))
            self._link_states.note(path, linked.rests_on)
            self._linked[path] = linked._replace(rests_on=_NOTHING)
            # Routes must not depend on which other files happen to have been resolved.
            if path in self._route_files and linked.routes != self._route_sites.get(path, []):
                self._forget_routes([path])
                self._routes = None
                self._route_sites.update({path: linked.routes} if linked.routes else {})
        return self._linked[path]

    def _forget_routes(self, paths: list[str]) -> None:
        for path in paths:
            if self._route_sites.pop(path, None):
                self._routes = None

    def _import_links(self, path: str) -> Iterator[Link]:
        imported = {found.path: (found, line) for found, line in reversed(self.imports(path))}
        for resolution, line in reversed(imported.values()):
            yield Link(
                file_node_id(path), file_node_id(resolution.path or ""), "imports", line, "high", resolution.reason
            )

    def _handler_links(self, path: str) -> Iterator[Link]:
        for route in self.routes_in(path):
            grounds = ("high", f"{route.framework} gives it the request") if route.framework else _USED_AS_ROUTER
            yield from (Link(route.id, handler, "handles", route.line, *grounds) for handler in route.handlers)

    def _request_links(self, linked: Linked) -> Iterator[Link]:
        for request in linked.requests:
            if target := self.routes().target_of(request):
                yield Link(request.source, target.id, "requests", request.line, "medium", "its method and address fit")

    def _prisma_links(self, linked: Linked) -> Iterator[Link]:
        for source, name, line in dict.fromkeys(linked.prisma_uses):
            if len(models := self._prisma_models.get(name.lower(), [])) == 1:
                yield Link(source, models[0], "uses-data", line, "medium", "Prisma's client has a model of that name")

    def _may_have_routes(self, path: str) -> bool:
        return self.files[path].may_have_routes or self._route_file(path) is not None

    def _route_file(self, path: str) -> RouteFile | None:
        if not may_be_route_file(path):
            return None
        package = self.manifests.package_of(path)
        inside = path.removeprefix(package).lstrip("/")
        return route_file(inside, self.manifests.dependencies(package))

    @cached_property
    def _prisma_models(self) -> dict[str, list[str]]:
        models: dict[str, list[str]] = {}
        for path in (path for path in self.files if path.endswith(".prisma")):
            for node in self.index.outline(path, self.tree[path]).types:
                models.setdefault(node.label.lower(), []).append(node.id)
        return models


_NOTHING: set[str] = set()
_USED_AS_ROUTER = ("low", "a parameter is used as a router, but none is known to be passed")
