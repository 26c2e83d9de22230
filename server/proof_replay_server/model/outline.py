"""The nodes of one file."""

from typing import Literal

from msgspec import Struct

NodeKind = Literal["function", "test", "class", "data"]


class CodeNode(Struct, frozen=True, array_like=True, gc=False):
    id: str
    kind: NodeKind
    label: str
    line: int
    end_line: int
    # Offsets of its function: where it starts, where its body does, and where it ends.
    start: int = 0
    body_start: int = 0
    end: int = 0
    # The id of the node around it. Empty at the top of the file.
    parent: str = ""
    # With its class or object, as in `Cart.total`.
    qualified_name: str = ""
    # Such as method, getter, interface or zod.
    form: str = ""
    # As written. For a class or a data model, its fields.
    parameters: tuple[str, ...] = ()
    return_type: str = ""
    modifiers: tuple[str, ...] = ()
    # Of a callback or an anonymous function, what it is for: `callback of .map`.
    role: str = ""


class Outline(Struct, frozen=True, array_like=True):
    # Functions and tests, in order of `start`.
    nodes: tuple[CodeNode, ...] = ()
    # Classes and data models.
    types: tuple[CodeNode, ...] = ()
