"""One file's functions, tests, statements and imports."""

from collections import Counter
from typing import Literal

from tree_sitter import Node

from proof_replay_server.model.outline import CodeNode, Outline
from proof_replay_server.syntax.modules import import_specifiers
from proof_replay_server.syntax.names import FUNCTION_QUERY, function_name
from proof_replay_server.syntax.source import Source, line_of
from proof_replay_server.syntax.test_calls import find_test_calls
from proof_replay_server.syntax.tokens import fingerprint

_QUERY = f"""
{FUNCTION_QUERY}
[(expression_statement) (lexical_declaration) (variable_declaration) (return_statement) (throw_statement)
 (if_statement) (switch_statement) (for_statement) (for_in_statement) (while_statement) (do_statement)
 (try_statement) (break_statement) (continue_statement) (import_statement) (class_declaration)] @statement
(arrow_function body: (expression) @statement)
(ternary_expression consequence: (_) @statement alternative: (_) @statement)
"""


def file_node_id(path: str) -> str:
    return f"file:{fingerprint([path.encode()])}"


def outline_of(path: str, content: bytes) -> Outline:
    source = Source(path, content)
    found = source.find(_QUERY)
    seen: Counter[tuple[str, str]] = Counter()

    def code_node(kind: Literal["function", "test"], label: str, whole: Node, function: Node) -> CodeNode:
        # No position goes into an id, so an edit above or inside leaves it as it is.
        seen[kind, label] += 1
        node_id = f"{kind}:{fingerprint(part.encode() for part in (path, label, str(seen[kind, label])))}"
        body = function.child_by_field_name("body") or function
        start, end = source.span(function)
        lines = line_of(whole), whole.end_point[0] + 1
        return CodeNode(node_id, kind, label, *lines, start, source.offset(body.start_byte), end)

    calls = find_test_calls(source)
    callbacks = {call.callback for call in calls}
    nodes = [
        code_node("test", " > ".join(call.name), call.node, call.callback or call.node)
        for call in calls
        if not call.is_suite
    ]
    nodes += [
        code_node("function", function_name(function) or "(anonymous)", function, function)
        for function in found.get("function", ())
        if function not in callbacks
    ]
    error_line = source.first_error_line()
    return Outline(
        nodes=tuple(sorted(nodes, key=lambda node: node.start)),
        statement_lines=tuple(map(line_of, found.get("statement", ()))),
        imports=tuple(import_specifiers(source)),
        problem=f"{path}:{error_line} does not parse, so the file is indexed in part" if error_line else "",
    )
