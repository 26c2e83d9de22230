"""Routes with their full paths, and which of them a request goes to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from proof_replay_server.graph.facts import PAGE, joined_path
from proof_replay_server.graph.node_ids import file_key, inner_node_id
from proof_replay_server.graph.resolve.route_sites import MOUNT, NEST_PREFIX, Middleware, Request, RouterKey, RouteSite
from proof_replay_server.graph.resolve.values import HOLE

_MOST_PREFIXES = 20
_LOCAL_ORIGIN = re.compile(rf"^(?:https?://(?:localhost|127\.0\.0\.1|{HOLE})(?::[\d{HOLE}]+)?|{HOLE}(?=/))")


class Route(NamedTuple):
    id: str
    file: str
    line: int
    framework: str
    method: str
    path: str
    handlers: tuple[str, ...]
    middleware: tuple[Middleware, ...]
    mounted: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"


class Routes:
    def __init__(self, sites: Mapping[str, list[RouteSite]], package_of: Callable[[str], str]) -> None:
        self._mounts: defaultdict[RouterKey, list[RouteSite]] = defaultdict(list)
        nest_prefixes = {}
        for path, own in sorted(sites.items()):
            for site in own:
                for child in site.children:
                    self._mounts[child].append(site)
                if site.method == NEST_PREFIX:
                    nest_prefixes[package_of(path)] = site.path
        self.by_file: dict[str, list[Route]] = {}
        for path, own in sorted(sites.items()):
            if routes := list(self._routes_of(path, own, nest_prefixes.get(package_of(path), ""))):
                self.by_file[path] = routes
        self._by_length: defaultdict[int, list[Route]] = defaultdict(list)
        for route in self:
            if route.method not in (MOUNT, PAGE):
                self._by_length[-1 if "*" in route.path else route.path.count("/")].append(route)

    def __iter__(self) -> Iterator[Route]:
        return (route for routes in self.by_file.values() for route in routes)

    def target_of(self, request: Request) -> Route | None:
        """None unless one route fits better than all others."""
        address = re.split(r"[?#]", _LOCAL_ORIGIN.sub("", request.url))[0]
        if not address.startswith("/") or (address.startswith("//") and address == request.url):
            return None
        address = joined_path(address)
        scores = [
            (score, route)
            for route in (*self._by_length[address.count("/")], *self._by_length[-1])
            if request.method in (route.method, "") or route.method == "ALL"
            if (score := _fit(route.path.split("/"), address.split("/"))) is not None
        ]
        best = [route for score, route in scores if score == max(score for score, _ in scores)]
        return best[0] if len(best) == 1 else None

    def _routes_of(self, file: str, sites: list[RouteSite], nest_prefix: str) -> Iterator[Route]:
        seen: Counter[str] = Counter()
        for site in sites:
            if site.method in ("", NEST_PREFIX):
                continue
            prefixes = self._prefixes(site.router, site.framework, ()) if site.router else [("", site.framework)]
            for prefix, framework in prefixes:
                # A parameter that no router is known to reach counts only if it is used just as one is.
                if framework or (len(site.handlers) > len(site.middleware) and site.method != MOUNT):
                    path = joined_path(nest_prefix if framework == "nestjs" else prefix, site.path).replace(HOLE, "{?}")
                    seen[label := f"{site.method} {path}"] += 1
                    route_id = inner_node_id("route", file_key(file), f"{label} {seen[label]}")
                    yield Route(
                        route_id,
                        file,
                        site.line,
                        framework,
                        site.method,
                        path,
                        site.handlers,
                        site.middleware,
                        site.mounted,
                    )

    def _prefixes(self, router: RouterKey, framework: str, below: tuple[RouterKey, ...]) -> list[tuple[str, str]]:
        """Each path at which a router is mounted, with the framework that it turns out to be of."""
        found = [
            (joined_path(prefix, mount.path), framework or outer_framework)
            for mount in self._mounts.get(router, ())
            if mount.router and mount.router not in (router, *below) and len(below) < _MOST_PREFIXES
            for prefix, outer_framework in self._prefixes(mount.router, mount.framework, (router, *below))
        ]
        return list(dict.fromkeys(found))[:_MOST_PREFIXES] or [("", framework)]


def _fit(pattern: list[str], address: list[str]) -> int | None:
    """How many segments match to the letter. None if the route does not fit."""
    score = 0
    for wanted, given in zip(pattern, address, strict=False):
        if wanted.startswith("*"):
            return score if score > 1 else None
        if wanted == given:
            score += 1
        elif not wanted.startswith(":"):
            return None
    return score if len(pattern) == len(address) and (score > 1 or HOLE not in "".join(address)) else None
