"""What one file's calls say about routes and requests. Full paths are put together later, across files."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.facts import PAGE, CallSite, DeclaredRoute, joined_path
from proof_replay_server.graph.node_ids import file_key, inner_node_id
from proof_replay_server.graph.resolve import values as v
from proof_replay_server.graph.resolve.evaluator import Evaluator
from proof_replay_server.graph.resolve.libraries import VERBS
from proof_replay_server.graph.terms import Term

RouterKey = tuple[str, int]
MOUNT = "USE"
NEST_PREFIX = "PREFIX"
# The last two are Nuxt's.
_GLOBAL_FETCHES = tuple(v.External("", (name,)) for name in ("fetch", "$fetch", "useFetch"))
_MAKE_PAGES = ("createBrowserRouter", "createHashRouter", "createMemoryRouter", "useRoutes")


class Middleware(NamedTuple):
    """What a route is given that is no function of the workspace. It is known by the way that it is written."""

    id: str
    name: str
    # The dependency that made it, if that is known.
    package: str


class RouteSite(NamedTuple):
    # None if its path is whole already.
    router: RouterKey | None
    framework: str
    method: str
    path: str
    line: int
    handlers: tuple[str, ...] = ()
    # The routers that it mounts. With no method, they are only passed on, and it is no route of its own.
    children: tuple[RouterKey, ...] = ()
    # Their ids are among the handlers, in their turn.
    middleware: tuple[Middleware, ...] = ()
    # The routers that it mounts, as they are written.
    mounted: tuple[str, ...] = ()


class Request(NamedTuple):
    source: str
    method: str
    url: str
    line: int


class SiteReader:
    def __init__(self, path: str, evaluator: Evaluator) -> None:
        self._path = path
        self._evaluator = evaluator

    def declared(self, route: DeclaredRoute) -> RouteSite:
        return RouteSite(None, route.framework, route.method, route.path, route.line, self._handlers(route.handlers))

    def routes(self, site: CallSite, callee: v.Value | None) -> Iterator[RouteSite]:
        arguments = site.arguments or []
        if isinstance(callee, v.Builtin) and isinstance(callee.holder, v.Router):
            yield from self._on_router(callee.holder, callee.name, site)
        elif isinstance(callee, v.Function) and callee.node_id:
            for index, term in enumerate(arguments):
                if router := self._router(self._value(term)):
                    passed_on = ((callee.node_id, index),)
                    yield RouteSite(router.key, router.framework, "", router.prefix, site.line, (), passed_on)
        elif isinstance(callee, v.External) and callee.trail and arguments:
            if callee.package.startswith("react-router") and callee.trail[-1] in _MAKE_PAGES:
                yield from self._pages(self._value(arguments[0]), "", site.line, 0)
            elif callee.package == "@nestjs/core" and callee.trail[-1] == "setGlobalPrefix":
                yield from (
                    RouteSite(None, "nestjs", NEST_PREFIX, p, site.line) for p in self._paths(self._value(arguments[0]))
                )

    def request(self, source: str, site: CallSite, callee: v.External) -> Request | None:
        given = [self._value(term) for term in (site.arguments or [])[:2]]
        name = callee.trail[-1] if callee.trail else ""
        is_fetch = callee in _GLOBAL_FETCHES or (callee.package in ("node-fetch", "cross-fetch") and not name)
        if not given or not (is_fetch or (callee.package == "axios" and name in ("", "default", "request", *VERBS))):
            return None
        url = given[0] if isinstance(given[0], v.Text) else self._evaluator.member(given[0], "url")
        options = given[-1] if len(given) > 1 or url is not given[0] else v.Text("")
        method = v.Text(name) if name in VERBS else self._evaluator.member(options, "method")
        is_plain_get = isinstance(options, v.Text) or (isinstance(options, v.Shape) and "method" not in options.term[1])
        verb = method.text.upper() if isinstance(method, v.Text) else "GET" if is_plain_get else ""
        if not isinstance(url, v.Text):
            return None
        is_relative = callee.base_url and "://" not in url.text
        return Request(source, verb, f"{callee.base_url}/{url.text}" if is_relative else url.text, site.line)

    def _on_router(self, router: v.Router, name: str, site: CallSite) -> Iterator[RouteSite]:
        arguments, names = site.arguments or [], site.argument_names or []
        given = [self._value(term) for term in arguments]
        first = given[0] if given else None
        paths = self._paths(first)

        def sites(method: str, own: list[str], start: int, children: tuple[RouterKey, ...] = ()) -> list[RouteSite]:
            """`start` is the index of the first argument that is no path."""
            chain = list(dict.fromkeys(self._chain(arguments[start:], names[start:])))
            common = RouteSite(
                router.key,
                router.framework,
                method,
                "",
                site.line,
                tuple(step if isinstance(step, str) else step.id for step in chain),
                children,
                tuple(step for step in chain if isinstance(step, Middleware)),
                tuple(str(text) for text, value in zip(names, given, strict=False) if text and self._router(value)),
            )
            return [common._replace(path=joined_path(router.prefix, path)) for path in own]

        if name in VERBS:
            # `app.get("port")` reads a setting, and a parameter of unknown type may be any map.
            is_path = router.framework or all(path.startswith("/") for path in paths)
            if paths and len(given) > 1 and is_path:
                yield from sites(name.upper(), paths, 1)
            elif not paths and (router.prefix or (router.framework and len(given) > 1)):
                yield from sites(name.upper(), ["" if router.prefix else v.HOLE], 0 if router.prefix else 1)
        elif name == "on" and router.framework == "hono" and len(given) > 2:
            for method in self._paths(first):
                yield from sites(method.upper(), self._paths(given[1]), 2)
        elif name == "route" and isinstance(first, v.Shape):
            url = self._paths(self._evaluator.member(first, "url") or self._evaluator.member(first, "path"))
            for method in self._paths(self._evaluator.member(first, "method")):
                yield from sites(method.upper(), url, 0)
        elif name == "use" or (name == "route" and len(given) > 1):
            mounted = [found for value in given for found in map(self._router, self._flat(value)) if found]
            children = tuple(child.key for child in mounted if child.framework)
            # What comes before a router and is nothing known is taken for its path.
            unknown = [v.HOLE if children and first is None and type(arguments[0]) is int else ""] if arguments else []
            yield from sites(MOUNT, paths or unknown, int(bool(paths) or unknown == [v.HOLE]), children)
        elif name == "register" and (plugin := self._function(first)):
            prefix = self._paths(self._evaluator.member(given[-1], "prefix")) if len(given) > 1 else []
            mounts = sites(MOUNT, prefix or [""], len(arguments), ((plugin, 0),))
            yield from (mount._replace(handlers=(plugin,)) for mount in mounts)

    def _pages(self, listed: v.Value | None, prefix: str, line: int, depth: int) -> Iterator[RouteSite]:
        member = self._evaluator.member
        for entry in self._flat(listed) if depth < 20 else ():
            own = self._paths(member(entry, "path"))
            path = own[0] if own and own[0].startswith("/") else joined_path(prefix.removesuffix("*"), *own[:1])
            if isinstance(entry, v.Shape) and (own or "index" in entry.term[1]):
                found = (self._function(member(entry, name)) for name in ("element", "Component", "loader", "action"))
                yield RouteSite(None, "react-router", PAGE, path, line, tuple(filter(None, found)))
            yield from self._pages(member(entry, "children"), path, line, depth + 1) if entry else ()

    def _chain(self, terms: list[Term], names: list[Any]) -> Iterator[str | Middleware]:
        """What gets the request, in order: each function's id, and whatever else is given in a function's place."""
        for term, name in zip_longest(terms, names[: len(terms)]):
            if isinstance(name, list):
                yield from self._chain(term[1], name)
                continue
            handlers = list(self._handlers_in(term))
            values = self._flat(self._value(term))
            others = [own for own in values if own is None or isinstance(own, v.External | v.Either | v.Parameter)]
            # `guards` may be an array of both kinds, whereas `wrap(handler)` is just its handler.
            if name and others and (not handlers or len(values) > 1):
                package = others[0].package if isinstance(others[0], v.External) else ""
                yield Middleware(inner_node_id("middleware", file_key(self._path), name), name, package)
            yield from handlers

    def _handlers(self, terms: list[Term]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found for term in terms for found in self._handlers_in(term)))

    def _handlers_in(self, term: Term) -> Iterator[str]:
        values = self._flat(self._value(term))
        inner = term
        while type(inner) is int:
            inner = self._evaluator.slot(self._path, inner)
        if inner and inner[0] == t.CALL:
            # `asyncHandler(handler)` wraps one, and `requireRole("admin")` makes one.
            wrapped = self._handlers(inner[2] or [])
            made = (
                []
                if wrapped or any(map(self._router, values))
                else [self._function(values[0]) or self._function(self._value(inner[1]))]
            )
            yield from filter(None, (*wrapped, *made))
            return
        for value in values:
            options = (
                (self._evaluator.member(value, key) for key in ("preHandler", "handler"))
                if isinstance(value, v.Shape)
                else [value]
            )
            yield from filter(None, map(self._function, options))

    def _function(self, value: v.Value | None) -> str | None:
        value = (
            value.component if isinstance(value, v.Element) else value.result if isinstance(value, v.Promise) else value
        )
        value = self._evaluator.default_export(value.path) if isinstance(value, v.Module) else value
        found = self._evaluator.callable(value)
        return found.term[1] if isinstance(found, v.Function | v.Class) else None

    def _router(self, value: v.Value | None) -> v.Router | None:
        if isinstance(value, v.Both):
            return next(filter(None, map(self._router, value.parts)), None)
        if isinstance(value, v.Parameter):
            return v.Router((value.function_id, value.index), value.type.package if value.type else "")
        return value if isinstance(value, v.Router) else None

    def _paths(self, value: v.Value | None) -> list[str]:
        return [item.text for item in self._flat(value) if isinstance(item, v.Text)]

    def _flat(self, value: v.Value | None, depth: int = 0) -> list[v.Value | None]:
        value = value.parts[0] if isinstance(value, v.Both) and isinstance(value.parts[0], v.Items) else value
        if not isinstance(value, v.Items) or depth > 5:
            return [value]
        items = (self._evaluator.value(value.path, term) for term in value.terms)
        return [found for item in items for found in self._flat(item, depth + 1)] or [None]

    def _value(self, term: Term) -> v.Value | None:
        return self._evaluator.value(self._path, term)
