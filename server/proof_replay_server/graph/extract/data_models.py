"""Data models and their fields: types, and the schemas of Zod, Mongoose, Drizzle and Prisma."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from proof_replay_server.graph.extract.captures import Captures
from proof_replay_server.graph.extract.excerpts import excerpt
from proof_replay_server.graph.extract.scopes import Declared, Scopes, specifier_of
from proof_replay_server.graph.node_ids import file_key, inner_node_id
from proof_replay_server.languages.javascript.syntax.source import string_value, unwrapped
from proof_replay_server.languages.nodes import children_of, first_child, one_line, text_of
from proof_replay_server.model.outline import CodeNode

_MOST_FIELDS = 200
_LIBRARIES = (b"zod", b"mongoose", b"drizzle-orm")
_DRIZZLE_MAKERS = re.compile(r"(Table|Enum|View|^table)$")
_NOT_SCHEMAS = ("parse", "safeParse", "parseAsync", "safeParseAsync", "toJSONSchema", "config")
_FIELDS = (
    "property_signature",
    "method_signature",
    "public_field_definition",
    "field_definition",
    "enum_assignment",
    "pair",
    "property_identifier",
    "shorthand_property_identifier",
)
_PRISMA_BLOCK = re.compile(
    r"^[ \t]*(?:model|enum|type|view)[ \t]+(\w+)[ \t]*\{(.*?)^[ \t]*\}", re.MULTILINE | re.DOTALL
)
_PRISMA_FIELD = re.compile(r"^[ \t]*(\w+)(?:[ \t]+([\w\[\]?]+))?", re.MULTILINE)


class Schema(NamedTuple):
    # The expression that makes it.
    node: Node
    name: str
    form: str
    fields: tuple[str, ...]


def fields_of(declaration: Node) -> tuple[str, ...]:
    """Of an interface, type alias, enum or class."""
    body = declaration.child_by_field_name("body") or declaration.child_by_field_name("value")
    bodies = children_of(body) if body and body.type == "intersection_type" else [body] if body else []
    return _listed(bodies)


def find_schemas(content: bytes, captures: Captures, scopes: Scopes) -> list[Schema]:
    if not any(name in content for name in _LIBRARIES):
        return []
    found: dict[int, Schema] = {}
    values = (
        (text_of(node.child_by_field_name("name")), node.child_by_field_name("value"))
        for node in captures["declarator"]
        if scopes.functions.at(node.start_byte) is None
    )
    exported = (
        ("", node.child_by_field_name("value") or node.child_by_field_name("right"))
        for node in (*captures["export"], *captures["assignment"])
    )
    for name, value in (*values, *exported):
        if value and (schema := _schema(unwrapped(value), name, scopes, found)):
            found[value.id] = schema
    return list(found.values())


def prisma_models(path: str, text: str) -> Iterator[CodeNode]:
    for block in _PRISMA_BLOCK.finditer(text):
        first, last = (text.count("\n", 0, offset) + 1 for offset in block.span())
        fields = tuple(f"{name}: {kind}" if kind else name for name, kind in _PRISMA_FIELD.findall(block[2]))
        node_id = inner_node_id("data", file_key(path), block[1])
        yield CodeNode(
            node_id, "data", block[1], first, last, qualified_name=block[1], form="prisma", parameters=fields
        )


def _schema(value: Node, name: str, scopes: Scopes, earlier: dict[int, Schema]) -> Schema | None:
    # `mongoose.models.User || mongoose.model(...)`.
    call = value.child_by_field_name("right") if value.type == "binary_expression" else value
    words, arguments, root = _chain(call)
    if root is None or not words:
        return None
    library, base = _origin(root, scopes, earlier)
    objects = [argument for argument in arguments if argument.type == "object"]
    if library.partition("/")[0] == "zod" and name and words[-1] not in _NOT_SCHEMAS:
        own = _listed(objects[:1]) if not {"pick", "omit"}.intersection(words) else ()
        return Schema(value, name, "zod", (*(base.fields if base and "pick" not in words else ()), *own))
    if library.startswith("drizzle-orm") and name and any(map(_DRIZZLE_MAKERS.search, words[:2])):
        return Schema(value, name, "drizzle", _listed(objects[:1]))
    if library == "mongoose" and words[-1] == "Schema" and name:
        return Schema(value, name, "mongoose", _listed(objects[:1]))
    if library == "mongoose" and words[-1] == "model" and len(arguments) > 1:
        given = _origin(arguments[1], scopes, earlier)[1] or _schema(arguments[1], "inline", scopes, earlier)
        return Schema(value, string_value(arguments[0]) or name, "mongoose", given.fields if given else ())
    return None


def _chain(node: Node | None) -> tuple[list[str], list[Node], Node | None]:
    """`z.object(a).extend(b)` gives its three words, its arguments and `z`."""
    words: list[str] = []
    arguments: list[Node] = []
    if node is None or node.type not in ("call_expression", "new_expression"):
        return [], [], None
    while node and node.type in ("call_expression", "new_expression", "member_expression"):
        words += filter(None, [text_of(node.child_by_field_name("property"))])
        arguments[:0] = children_of(node.child_by_field_name("arguments"))
        node = first_child(node)
    return [text_of(node), *reversed(words)], arguments, node


def _origin(name: Node, scopes: Scopes, earlier: dict[int, Schema]) -> tuple[str, Schema | None]:
    """The library that a name comes from, and the schema that it is, if it is one."""
    for _ in range(3):
        binding = scopes.find(name) if name.type == "identifier" else None
        if binding and binding.declared is Declared.IMPORT:
            return specifier_of(binding.node), None
        value = binding.node.child_by_field_name("value") if binding else None
        if value is None:
            break
        if value.id in earlier:
            return earlier[value.id].form, earlier[value.id]
        if required := re.match(r"""require\(\s*["']([^"']+)""", one_line(value)):
            return required[1], None
        name = (value.child_by_field_name("object") if value.type == "member_expression" else None) or value
    return "", None


def _listed(bodies: list[Node]) -> tuple[str, ...]:
    # In a class, a signature is an overload of a method, which is a node of its own.
    members = (
        member
        for body in bodies
        for member in body.named_children
        if (body.type, member.type) != ("class_body", "method_signature")
    )
    return tuple(excerpt(member) for member in members if member.type in _FIELDS)[:_MOST_FIELDS]
