"""What is known of one file by itself. The three parts are stored apart, since few readers need them all."""

from typing import Any

from msgspec import Struct

# Raise this whenever the same source would give other facts.
FACTS_VERSION = 6
# With a name after it, the specifier of a component that a template uses without importing it.
NUXT_COMPONENTS = "#components/"
# The method of a route that renders a page.
PAGE = "PAGE"


class Surface(Struct, array_like=True, gc=False):
    """What other files can reach. While it stays the same, so do their edges."""

    slots: list[Any] = []
    exports: dict[str, Any] = {}
    type_exports: dict[str, Any] = {}
    # The specifiers of `export * from`.
    stars: list[str] = []
    is_commonjs: bool = False


class CallSite(Struct, array_like=True, gc=False):
    # The id of the node around it. Empty at the top of the file.
    source: str
    callee: Any
    line: int
    # call, new or jsx.
    form: str
    # Where its arguments end, in bytes, so that their text can be read when it is wanted.
    end_byte: int
    # Only where they may matter to a route or a request.
    arguments: list[Any] | None = None
    # What to call each argument of a call that may add a route. For an array, a list of those.
    argument_names: list[Any] | None = None


class DeclaredRoute(Struct, array_like=True):
    """One that a decorator or a `<Route>` element spells out."""

    framework: str
    method: str
    path: str
    line: int
    handlers: list[Any]


class Body(Struct, array_like=True, gc=False):
    # These follow the surface's.
    slots: list[Any] = []
    calls: list[CallSite] = []
    # Names that may be data models: the node around each, its term, whether it is a type, and its first line.
    uses: list[tuple[str, Any, bool, int]] = []
    routes: list[DeclaredRoute] = []


class Summary(Struct, frozen=True, array_like=True, gc=False):
    """The part that stays in memory."""

    digest: str
    surface_hash: bytes = b""
    # Each specifier, with its first line.
    imports: dict[str, int] = {}
    # The qualified names of its nodes, case-folded, one a line.
    names: str = ""
    lines: int = 1
    functions: int = 0
    tests: int = 0
    statements: int = 0
    may_have_routes: bool = False
    # Why it was skipped or read only in part.
    problem: str = ""
    # The names that its terms look up, as `Lookups` has them, and the specifiers in them that no import spells out.
    looked_up: str = ""
    implied_imports: tuple[str, ...] = ()
    may_request: bool = False


class PackedFacts(Struct, array_like=True):
    summary: Summary
    outline: bytes
    surface: bytes
    body: bytes


def joined_path(*parts: str) -> str:
    return "/" + "/".join(segment for part in parts for segment in part.split("/") if segment)
