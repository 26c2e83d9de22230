"""What is known of the language's own objects, and of the calls of a few libraries."""

from collections.abc import Callable

from proof_replay_server.graph.facts import joined_path
from proof_replay_server.graph.resolve.values import (
    HOLE,
    Both,
    Builtin,
    Collection,
    External,
    Function,
    Promise,
    Router,
    Text,
    Value,
)

# The index of an argument -> its value.
Argument = Callable[[int], Value | None]

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "all")
_CHAINING = (*VERBS, "use", "on", "register", "withTypeProvider", "addHook")
_GIVE_ONE = ("find", "findLast", "pop", "shift", "at", "get")
_GIVE_SAME = ("filter", "slice", "concat", "reverse", "sort", "toSorted", "values", "splice")
_VISIT = ("forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every", "sort", "toSorted")
_ROUTER_MAKERS = {
    "express": ((), ("Router",), ("default",), ("default", "Router")),
    "express-promise-router": ((),),
    "fastify": ((), ("fastify",), ("default",)),
    "hono": (("Hono",),),
}
_PASS_THROUGH = {("react", "memo"), ("react", "forwardRef"), ("react", "useCallback"), ("", "freeze")}
_PASS_THROUGH |= {(package, name) for package in ("", "h3") for name in ("defineEventHandler", "eventHandler")}
_LONGEST_TRAIL = 5
_PRISMA_CLIENTS = frozenset({"PrismaClient", "TransactionClient"})


def _is_prisma_client(package: str, trail: tuple[str, ...]) -> bool:
    return "prisma" in package.lower() and not _PRISMA_CLIENTS.isdisjoint(trail)


def prisma_model(callee: External) -> str | None:
    """`user`, for a call such as `client.user.findMany()`."""
    return callee.trail[-2] if _is_prisma_client(callee.package, callee.trail[:-2]) else None


def _prisma_client_with(method: External, name: str) -> External | None:
    """The client, if this is its method of that name."""
    is_named = method.trail[-1:] == (name,) and _is_prisma_client(method.package, method.trail[:-1])
    return External(method.package, method.trail[:-1]) if is_named else None


def method_with_callback(callee: External) -> Builtin | None:
    """A dependency's method, if it is known what that passes to its callback."""
    client = _prisma_client_with(callee, "$transaction")
    return Builtin(client, "$transaction") if client else None


def external_member(holder: External, name: str) -> Value | None:
    is_short = len(holder.trail) < _LONGEST_TRAIL
    return External(holder.package, (*holder.trail, name), holder.base_url) if is_short else None


def external_result(
    callee: External, key: tuple[str, int], argument: Argument, member: Callable[[Value | None, str], Value | None]
) -> Value | None:
    """Of a call or a `new`. `key` is the identity of the result."""
    name = callee.trail[-1] if callee.trail else ""
    if callee.trail in _ROUTER_MAKERS.get(callee.package, ()):
        return Router(key, callee.package.partition("-")[0])
    if (callee.package, name) in _PASS_THROUGH or callee.package == "fastify-plugin":
        return argument(0)
    if (callee.package, name) == ("", "assign"):
        parts = tuple(part for part in map(argument, (2, 1, 0)) if part)
        return Both(parts) if parts else None
    if (callee.package, name) == ("axios", "create"):
        base = member(argument(0), "baseURL")
        return External("axios", (), base.text if isinstance(base, Text) else "")
    if client := _prisma_client_with(callee, "$extends"):
        return client
    return external_member(callee, "()") if callee.package else None


def builtin_result(method: Builtin, argument: Argument) -> Value | None:
    holder, name = method.holder, method.name
    if isinstance(holder, Collection):
        return holder.element if name in _GIVE_ONE else holder if name in _GIVE_SAME else None
    if isinstance(holder, Promise):
        return holder if name in ("catch", "finally") else None
    if isinstance(holder, Function):
        return holder if name == "bind" else None
    if isinstance(holder, Router):
        path = argument(0)
        if name == "basePath" or (name == "route" and holder.framework != "hono" and argument(1) is None):
            text = path.text if isinstance(path, Text) else HOLE
            return Router(holder.key, holder.framework, joined_path(holder.prefix, text))
        return holder if name in (*_CHAINING, "route") else None
    return None


def callback_parameter(method: Builtin, index: int) -> Value | None:
    """What the method passes to its callback."""
    if isinstance(method.holder, External):
        return method.holder if index == 0 else None
    if isinstance(method.holder, Collection):
        is_element = (method.name in _VISIT and index == 0) or (method.name in ("reduce", "sort") and index == 1)
        return method.holder.element if is_element else None
    return method.holder.result if isinstance(method.holder, Promise) and (method.name, index) == ("then", 0) else None
