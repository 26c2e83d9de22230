"""What a term turns out to be, once other files are known. None is a value that is not known."""

from typing import Any

from msgspec import Struct

# The node id of a generic class or type -> its type arguments.
Environment = dict[str, tuple[Any, ...]] | None
# Stands in a text for a part that is not known.
HOLE = "\0"


class Value(Struct, frozen=True, gc=False):
    pass


class Function(Value, frozen=True):
    path: str
    # Its FUNCTION term.
    term: list[Any]
    environment: Environment = None
    receiver: Value | None = None

    @property
    def node_id(self) -> str | None:
        """None for a signature with no body."""
        found: str | None = self.term[1]
        return found


class Class(Value, frozen=True):
    path: str
    term: list[Any]


class Instance(Value, frozen=True):
    of: Class
    arguments: tuple[Value | None, ...] = ()


class Alias(Value, frozen=True):
    """An interface or type alias, before it is given its arguments."""

    path: str
    term: list[Any]


class Shape(Value, frozen=True):
    """An object literal, an object type or a namespace."""

    path: str
    term: list[Any]
    environment: Environment = None


class Module(Value, frozen=True):
    path: str


class External(Value, frozen=True):
    """Something from a dependency, with the members and calls that lead to it."""

    package: str
    trail: tuple[str, ...] = ()
    base_url: str = ""


class Parameter(Value, frozen=True):
    """One of which nothing is known, except perhaps that its type is a dependency's."""

    function_id: str
    index: int
    type: External | None


class Router(Value, frozen=True):
    # The file and slot of the call that made it, or the id and index of the function and parameter that take it.
    key: tuple[str, int]
    framework: str
    prefix: str = ""


class Collection(Value, frozen=True):
    element: Value | None


class Items(Value, frozen=True):
    """An array literal."""

    path: str
    terms: list[Any]


class Promise(Value, frozen=True):
    result: Value | None


class Builtin(Value, frozen=True):
    """A method of one of the language's own objects, of a router or of Prisma's client."""

    holder: Value
    name: str


class Text(Value, frozen=True):
    text: str


class Element(Value, frozen=True):
    """Of JSX."""

    component: Value | None


class Data(Value, frozen=True):
    node_id: str


class Either(Value, frozen=True):
    options: tuple[Value, ...]


class Both(Value, frozen=True):
    parts: tuple[Value, ...]


def one_of(options: list[Value | None]) -> Value | None:
    distinct: list[Value] = []
    for option in options:
        if option is None:
            return None
        distinct += (o for o in (option.options if isinstance(option, Either) else [option]) if o not in distinct)
    return distinct[0] if len(distinct) == 1 else Either(tuple(distinct)) if distinct else None


def chosen_from(options: tuple[Value | None, ...]) -> Value | None:
    """The value of `a || b`, of a ternary, or of a variable that is assigned more than once.

    An unknown option beside an object that was made, as in `cached || new Client()`, is taken to be of the same kind.
    Beside a function it is not, since `callback || noop` says nothing of what the callback does.
    """
    known = [option for option in options if option and not isinstance(option, Parameter)]
    if not known or not all(map(_is_made, known)):
        return one_of(list(options))
    # A dependency's type and an object of that type are the same to the graph.
    types = [External(own.package, own.trail[:-1]) for own in known if isinstance(own, External) and "()" in own.trail]
    return one_of([option for option in known if option not in types])


def _is_made(value: Value | None) -> bool:
    if isinstance(value, Both):
        return _is_made(value.parts[0])
    return _is_made(value.result) if isinstance(value, Promise) else isinstance(value, Instance | External | Router)
