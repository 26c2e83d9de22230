"""Terms: what a file's code says about its values, with every local name already resolved.

A term is None (unknown), the index of a slot in its file's table, or a list that begins with one of these tags.
A type is written as the term of a value that has it. Terms hold no positions, and pass through msgpack as they are.
"""

from typing import Any

Term = Any

GLOBAL = "g"  # name
MODULE = "r"  # specifier
DEFAULT_EXPORT = "D"  # specifier
MEMBER = "m"  # term, name
CALL = "c"  # callee, arguments or None
NEW = "n"  # callee, arguments or None, type arguments
AWAIT = "w"  # term
ELEMENT = "i"  # term of a collection
TEXT = "s"  # parts: strings, and terms in one-element lists
LIST = "l"  # terms
JSX = "j"  # term of the component
EITHER = "u"  # terms: a union of types
CHOICE = "f"  # terms, of which some may be unknown: the values that an expression or a variable may have
BOTH = "b"  # terms
OBJECT = "o"  # members by name, terms that it spreads or extends. A call signature is the member `()`.
NAMESPACE = "N"  # values by name, types by name
FUNCTION = "F"  # node id or None, parameters' types, result
GETTER = "G"  # function
CLASS = "K"  # node id, constructor, base, base's type arguments, members by name, static members by name
INSTANCE = "t"  # term of a class or constructor function
SUPER = "S"  # term of a class, whether static
RECEIVER = "T"  # `this` as a result
PARAMETER = "p"  # declared type, the type expected of its function, index, function's node id
ARGUMENT = "a"  # callee, whether `new`, index: the type that is expected there
RESULT = "R"  # function type
REFERENCE = "Y"  # term of a type's name, type arguments
ALIAS = "A"  # node id, type: an interface or a type alias
VARIABLE = "V"  # owner's node id, index, constraint: a type parameter
ARRAY = "["  # element type
PROMISE = "P"  # type
DATA = "d"  # node id

CALL_SIGNATURE = "()"
# The export that `module.exports = x` and `export = x` set.
WHOLE_MODULE = "="
