"""Works out what the terms of one file are. When in doubt, the answer is None."""

from typing import Any

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.resolve import libraries
from proof_replay_server.graph.resolve import values as v
from proof_replay_server.graph.resolve.exports import Exports
from proof_replay_server.graph.resolve.values import Environment, Value
from proof_replay_server.graph.terms import Term

_MOST_DEPTH = 60
# For one question, so that no tangle of types can stall the graph.
_MOST_STEPS = 5000
_ROUTER_METHODS = (*libraries.VERBS, "use", "route", "basePath", "register")


class Evaluator:
    def __init__(self, path: str, body_slots: list[Term], exports: Exports) -> None:
        self._exports = exports
        self._slots = {path: [*exports.surface(path).slots, *body_slots]}
        self._known: dict[tuple[str, int, bool], Value | None] = {}
        self._depth = self._steps = 0
        # The files and resolutions that its answers rest on.
        self.rests_on: set[str] = set()

    def value(self, path: str, term: Term, env: Environment = None, *, is_type: bool = False) -> Value | None:
        """With `is_type`, names are looked up among the types."""
        self._steps = self._steps + 1 if self._depth else 0
        if term is None or self._depth > _MOST_DEPTH or self._steps > _MOST_STEPS:
            return None
        self._depth += 1
        try:
            if type(term) is not int:
                return self._compound(path, term, env, is_type, -1)
            key = (path, term, is_type)
            if key not in self._known:
                # A term that rests on itself is unknown there.
                self._known[key] = None
                inner = self.slot(path, term)
                is_compound = type(inner) is list
                found = self._compound(path, inner, None, is_type, term) if is_compound else self.value(path, inner)
                self._known[key] = found
            return self._known[key]
        finally:
            self._depth -= 1

    def slot(self, path: str, index: int) -> Term:
        if path not in self._slots:
            self.rests_on.add(path)
            self._slots[path] = self._exports.surface(path).slots
        return self._slots[path][index]

    def member(self, holder: Value | None, name: str, *, is_type: bool = False) -> Value | None:
        found = self._member(holder, name, is_type, 0)
        if isinstance(found, v.Function) and holder:
            return v.Function(found.path, found.term, found.environment, holder)
        return found

    def callable(self, value: Value | None) -> Value | None:
        """What runs when a value is called."""
        if isinstance(value, v.Both):
            found = (self.callable(part) for part in value.parts)
            return next((part for part in found if isinstance(part, v.Function | v.Class)), None)
        if isinstance(value, v.Shape):
            return self._member(value, t.CALL_SIGNATURE, False, 0)
        return value

    def constructor(self, of: Value | None) -> Value | None:
        for _ in range(_MOST_DEPTH):
            of = self.callable(of)
            if not isinstance(of, v.Class):
                return of if isinstance(of, v.Function) else None
            own, base = of.term[2:4]
            of = self.value(of.path, base if own is None else own)
        return None

    def exported(self, path: str, name: str, *, is_type: bool = False) -> Value | None:
        export = self._exports.find(path, name, is_type)
        self.rests_on |= export.rests_on
        if export.found:
            return v.one_of([self.value(owner, term, is_type=is_type) for owner, term in export.found])
        # A class that CommonJS exports is a type too.
        return self.exported(path, name) if is_type and self._exports.surface(path).is_commonjs else None

    def has_export(self, path: str, name: str) -> bool:
        export = self._exports.find(path, name, False)
        self.rests_on |= export.rests_on
        return bool(export.found)

    def default_export(self, path: str, *, is_type: bool = False) -> Value | None:
        found = self.exported(path, "default", is_type=is_type)
        return found or (self._whole_module(path) if self._exports.surface(path).is_commonjs else None)

    def _compound(self, path: str, term: list[Any], env: Environment, is_type: bool, slot: int) -> Value | None:
        tag = term[0]
        if tag == t.MEMBER:
            return self.member(self.value(path, term[1], env, is_type=is_type), term[2], is_type=is_type)
        if tag == t.FUNCTION:
            return v.Function(path, term, env)
        if tag == t.CALL:
            return self._call(path, term, slot)
        if tag in (t.MODULE, t.DEFAULT_EXPORT):
            resolution = self._exports.resolve(path, term[1])
            self.rests_on |= resolution.keys
            if resolution.path is None:
                return v.External(term[1].removeprefix("node:"))
            return (
                self._whole_module(resolution.path)
                if tag == t.MODULE
                else self.default_export(resolution.path, is_type=is_type)
            )
        if tag == t.REFERENCE:
            return self._of_type(self.value(path, term[1], is_type=True), self._all(path, term[2], env))
        if tag == t.PARAMETER:
            return self._parameter(path, term)
        return self._rarer(path, term, env, slot)

    def _rarer(self, path: str, term: list[Any], env: Environment, slot: int) -> Value | None:
        match term:
            case [t.OBJECT | t.NAMESPACE, *_]:
                return v.Shape(path, term, env)
            case [t.CLASS, *_]:
                return v.Class(path, term)
            case [t.ALIAS, *_]:
                return v.Alias(path, term)
            case [t.INSTANCE, of]:
                return self._instance(self.value(path, of), ())
            case [t.NEW, of, _, type_arguments]:
                made = self.value(path, of)
                if isinstance(made, v.External):
                    return libraries.external_result(made, (path, slot), lambda _: None, self.member)
                return self._instance(made, self._all(path, type_arguments, env))
            case [t.SUPER, of, is_static] if isinstance(own := self.value(path, of), v.Class):
                return self.value(path, own.term[3]) if is_static else self._base(v.Instance(own))
            case [t.VARIABLE, owner, index, constraint]:
                given = (env or {}).get(owner, ())[index : index + 1]
                return (given and given[0]) or self.value(path, constraint)
            case [t.EITHER, options]:
                return v.one_of(list(self._all(path, options, env)))
            case [t.CHOICE, options]:
                return v.chosen_from(self._all(path, options, env))
            case [t.BOTH, parts]:
                known = tuple(filter(None, self._all(path, parts, env)))
                return v.Both(known) if len(known) > 1 else known[0] if known else None
            case [t.AWAIT, inner]:
                awaited = self.value(path, inner, env)
                return awaited.result if isinstance(awaited, v.Promise) else awaited
            case [t.ELEMENT, inner]:
                return collection.element if (collection := self._collection(self.value(path, inner, env))) else None
            case [t.GETTER | t.RESULT, function]:
                return self._result(self.callable(self.value(path, function, env)))
            case [t.ARGUMENT, callee, is_new, index]:
                return self._expected_argument(self.value(path, callee), is_new, index)
            case [t.ARRAY | t.PROMISE | t.JSX as tag, inner]:
                return {t.ARRAY: v.Collection, t.PROMISE: v.Promise, t.JSX: v.Element}[tag](
                    self.value(path, inner, env)
                )
            case [t.LIST, items]:
                return v.Items(path, items)
            case [t.TEXT, parts]:
                found = (v.Text(part) if isinstance(part, str) else self.value(path, part[0]) for part in parts)
                return v.Text("".join(part.text if isinstance(part, v.Text) else v.HOLE for part in found))
            case [t.DATA, node_id]:
                return v.Data(node_id)
            case [t.GLOBAL, name]:
                return v.External("", (name,))
        return None

    def _all(self, path: str, terms: list[Term], env: Environment) -> tuple[Value | None, ...]:
        return tuple(self.value(path, term, env) for term in terms)

    def _whole_module(self, path: str) -> Value | None:
        self.rests_on.add(path)
        if t.WHOLE_MODULE not in self._exports.surface(path).exports:
            return v.Module(path)
        whole = self.exported(path, t.WHOLE_MODULE)
        return v.Both((v.Module(path), whole)) if whole and len(self._exports.surface(path).exports) > 1 else whole

    def _of_type(self, named: Value | None, arguments: tuple[Value | None, ...]) -> Value | None:
        if isinstance(named, v.Alias):
            return self.value(named.path, named.term[2], {named.term[1]: arguments})
        return named if isinstance(named, v.External) else self._instance(named, arguments)

    def _instance(self, of: Value | None, arguments: tuple[Value | None, ...]) -> Value | None:
        if isinstance(made := self.callable(of), v.Class):
            return v.Instance(made, arguments)
        return self._member(of, "prototype", False, 0) if isinstance(of, v.Both) else None

    def _base(self, instance: v.Instance) -> Value | None:
        path, term = instance.of.path, instance.of.term
        base = self.value(path, term[3])
        arguments = self._all(path, term[4], {term[1]: instance.arguments})
        return base if isinstance(base, v.External) else self._instance(base, arguments)

    def _member(self, holder: Value | None, name: str, is_type: bool, depth: int) -> Value | None:
        if holder is None or depth > _MOST_DEPTH:
            return None
        match holder:
            case v.Module(path):
                return self.exported(path, name, is_type=is_type)
            case v.Instance(v.Class(path, term), arguments):
                if name in term[5]:
                    return self.value(path, term[5][name], {term[1]: arguments})
                return self._member(self._base(holder), name, False, depth + 1)
            case v.External():
                return libraries.external_member(holder, name)
            case v.Shape(path, [t.NAMESPACE, values, types]):
                return self.value(path, (types if is_type else values).get(name), is_type=is_type)
            case v.Shape(path, [_, members, bases], env):
                if name in members:
                    return self.value(path, members[name], env)
                self._depth += 1
                inherited = (self._member(self.value(path, base, env), name, False, depth + 1) for base in bases)
                found = next(filter(None, inherited), None)
                self._depth -= 1
                return found
            case v.Class(path, term):
                if name in term[6] or name == "prototype":
                    return self.value(path, term[6][name]) if name in term[6] else v.Instance(holder)
                return self._member(self.value(path, term[3]), name, False, depth + 1)
            case v.Either(options):
                return v.one_of([_unbound(self._member(option, name, is_type, depth + 1)) for option in options])
            case v.Both(parts):
                candidates = [found for part in parts if (found := self._member(part, name, is_type, depth + 1))]
                return min(candidates, key=lambda found: isinstance(found, v.Builtin), default=None)
            case v.Parameter(function_id, index, declared):
                if name in _ROUTER_METHODS and (declared is None or declared.package in ("express", "fastify", "hono")):
                    return v.Builtin(v.Router((function_id, index), declared.package if declared else ""), name)
                return self._member(declared, name, False, depth + 1)
            case v.Function() | v.Router() | v.Promise():
                return v.Builtin(holder, name)
        return v.Builtin(collection, name) if (collection := self._collection(holder)) else None

    def _collection(self, value: Value | None) -> v.Collection | None:
        if isinstance(value, v.Items):
            return v.Collection(v.one_of(list(self._all(value.path, value.terms[:20], None))))
        if isinstance(value, v.Both):
            return self._collection(value.parts[-1])
        return value if isinstance(value, v.Collection) else None

    def _call(self, path: str, term: list[Any], slot: int) -> Value | None:
        def argument(index: int) -> Value | None:
            return self.value(path, term[2][index]) if term[2] and index < len(term[2]) else None

        callee = self.callable(self.value(path, term[1]))
        if callee in (v.External("react", ("lazy",)), v.External("react", ("default", "lazy"))):
            loaded = self._result(argument(0))
            module = loaded.result if isinstance(loaded, v.Promise) else None
            return self.default_export(module.path) if isinstance(module, v.Module) else None
        if isinstance(callee, v.External):
            return libraries.external_result(callee, (path, slot), argument, self.member)
        if isinstance(callee, v.Builtin):
            is_call = isinstance(callee.holder, v.Function) and callee.name in ("call", "apply")
            return self._result(callee.holder) if is_call else libraries.builtin_result(callee, argument)
        return self._result(callee)

    def _result(self, function: Value | None) -> Value | None:
        if isinstance(function, v.Either):
            return v.one_of([self._result(option) for option in function.options])
        if not isinstance(function, v.Function):
            return None
        result = function.term[3]
        return function.receiver if result == [t.RECEIVER] else self.value(function.path, result, function.environment)

    def _parameter(self, path: str, term: list[Any]) -> Value | None:
        _, declared, expected, index, function_id = term
        found = self.value(path, declared)
        wanted = self.callable(self.value(path, expected))
        if isinstance(wanted, v.Builtin):
            found = libraries.callback_parameter(wanted, index)
        elif isinstance(wanted, v.Function):
            found = self._expected_argument(wanted, False, index)
        elif isinstance(wanted, v.External):
            # As in `const plugin: FastifyPluginAsync = async (app) => ...`.
            found = v.External(wanted.package, ("(parameter)",)) if "Plugin" in "".join(wanted.trail) else None
        if function_id and (isinstance(found, v.External) or (found is None and declared is None)):
            return v.Parameter(function_id, index, found)
        return found

    def _expected_argument(self, callee: Value | None, is_new: bool, index: int) -> Value | None:
        function = (
            self.constructor(callee.of if isinstance(callee, v.Instance) else callee)
            if is_new
            else self.callable(callee)
        )
        if isinstance(function, v.External):
            return libraries.method_with_callback(function)
        if not isinstance(function, v.Function):
            return function if isinstance(function, v.Builtin) else None
        types = function.term[2]
        return self.value(function.path, types[index], function.environment) if index < len(types) else None


def _unbound(value: Value | None) -> Value | None:
    """A method that two types inherit is one function."""
    return v.Function(value.path, value.term) if isinstance(value, v.Function) else value
