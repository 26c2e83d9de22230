"""What a function is for, where it is handed to other code or has no name of its own."""

from tree_sitter import Node

from proof_replay_server.languages.javascript.syntax.source import string_value
from proof_replay_server.languages.nodes import children_of, first_child, one_line

_LISTENING = frozenset({"on", "once", "addListener", "prependListener", "addEventListener", "addHook"})
_TRANSPARENT = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "ternary_expression"})
_TRANSPARENT |= {"binary_expression", "array", "jsx_expression"}
_NAME_LENGTH = 40
# How far an options object may be nested in the argument that holds it.
_MOST_NESTING = 3


def role_of(function: Node, *, has_name: bool) -> str:
    """Empty for a function that has a name and is not passed to a call."""
    holder = _holder_of(function)
    if holder and holder.type == "arguments" and holder.parent:
        return _argument_role(holder.parent, children_of(holder))
    if has_name or holder is None:
        return _option_role(holder)
    match holder.type:
        case "jsx_attribute" if tag := holder.parent:
            return f"{_short(first_child(holder))} of <{_short(tag.child_by_field_name('name'))}>"
        case "jsx_element" if tag := holder.child_by_field_name("open_tag"):
            return f"child of <{_short(tag.child_by_field_name('name'))}>"
        case "return_statement" | "arrow_function":
            return "returned function"
        case "call_expression" | "member_expression":
            return "function called at once"
        case "variable_declarator" | "pair" | "assignment_expression" | "augmented_assignment_expression":
            return f"function in {_short(first_child(holder))}"
        case "assignment_pattern" | "object_assignment_pattern" | "required_parameter" | "optional_parameter":
            return f"default of {_short(first_child(holder))}"
    return "unnamed function"


def argument_name(argument: Node) -> str | list[object]:
    """What to call an argument that may be middleware: `auth.required`, `cors()` or `allow("admin")`."""
    if argument.type == "array":
        return [argument_name(item) for item in children_of(argument)]
    if argument.type == "call_expression" and len(argument.text or b"") > _NAME_LENGTH:
        return f"{_short(first_child(argument))}(…)"
    is_named = argument.type in ("identifier", "member_expression", "call_expression", "spread_element")
    return _short(argument) if is_named else ""


def _holder_of(node: Node) -> Node | None:
    holder = node.parent
    while holder and holder.type in _TRANSPARENT:
        holder = holder.parent
    return holder


def _argument_role(call: Node, arguments: list[Node]) -> str:
    callee = _callee_name(call)
    title = (string_value(arguments[0]) or "")[:_NAME_LENGTH] if arguments else ""
    if title and callee.lstrip(".") in _LISTENING:
        return f'listener of "{title}"'
    return f'callback of {callee}("{title}")' if title else f"callback of {callee}"


def _option_role(holder: Node | None) -> str:
    """As for `next` in `subscribe({ next() {} })`."""
    for _ in range(2 * _MOST_NESTING):
        if holder is None or holder.type not in ("pair", "object"):
            break
        holder = _holder_of(holder)
    call = holder.parent if holder and holder.type == "arguments" else None
    return f"option of {_callee_name(call)}" if call else ""


def _callee_name(call: Node) -> str:
    callee = first_child(call)
    while callee and callee.type == "call_expression":
        callee = first_child(callee)
    name = f".{_short(callee.children[-1])}" if callee and callee.type == "member_expression" else _short(callee)
    return f"new {name.lstrip('.')}" if call.type == "new_expression" else name


def _short(node: Node | None) -> str:
    return one_line(node, _NAME_LENGTH)
