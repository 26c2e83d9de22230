"""One file's source in; its facts out. Nothing here knows of any other file."""

import re
from collections.abc import Iterator
from hashlib import blake2b

from msgspec import msgpack
from tree_sitter import Node

from proof_replay_server.graph import terms as t
from proof_replay_server.graph.extract.captures import Captures
from proof_replay_server.graph.extract.data_models import find_schemas, prisma_models
from proof_replay_server.graph.extract.declared_routes import declared_routes
from proof_replay_server.graph.extract.outline import Outliner
from proof_replay_server.graph.extract.reading import source_of
from proof_replay_server.graph.extract.roles import argument_name
from proof_replay_server.graph.extract.scopes import Scopes, key_name, specifier_of
from proof_replay_server.graph.extract.value_terms import ValueTerms, imported_by
from proof_replay_server.graph.facts import NUXT_COMPONENTS, Body, CallSite, PackedFacts, Summary, Surface
from proof_replay_server.graph.lookups import lookups_in
from proof_replay_server.graph.terms import Term
from proof_replay_server.languages.components.syntax.source import ComponentSource
from proof_replay_server.languages.javascript.syntax.modules import declared_names
from proof_replay_server.languages.javascript.syntax.source import Source
from proof_replay_server.languages.nodes import children_of, first_child, line_of, text_of
from proof_replay_server.model.outline import Outline

_VERBS = frozenset({b"get", b"post", b"put", b"patch", b"delete", b"head", b"options", b"all", b"on"})
_MOUNTS = frozenset({b"use", b"route", b"register", b"setGlobalPrefix", b"useRoutes"})
_MOUNTS |= {b"createBrowserRouter", b"createHashRouter", b"createMemoryRouter"}
_REQUESTS = frozenset({b"fetch", b"request", b"axios", b"$fetch", b"useFetch"})
_ROUTER_NAME = re.compile(rb"\(\s*(?:\w+,\s*)?(?:\w*(?:[aA]pp|[rR]outer|[sS]erver)|fastify|api)\s*[,)]")
# A pattern that begins with a literal is found several times as fast.
_WEB_FRAMEWORKS = [re.compile(rb"""%s(?<=["']%s)["']""" % (name, name)) for name in (b"express", b"fastify", b"hono")]
PRISMA = ".prisma"
_MINIFIED_LINE = 500
_MINIFIED_BYTES = 5000


def skipped(digest: str, problem: str) -> PackedFacts:
    return _packed(Summary(digest, problem=problem), Outline(), msgpack.encode(Surface()), Body())


def extract(path: str, digest: str, content: bytes) -> PackedFacts:
    lines = content.count(b"\n") + (not content.endswith(b"\n"))
    if content.count(b"\0", 0, 8000) > 8:
        return skipped(digest, f"{path} is skipped: it is binary, or UTF-16")
    if ".min." in path or (len(content) > _MINIFIED_BYTES and len(content) > _MINIFIED_LINE * lines):
        return skipped(digest, f"{path} is skipped: it is minified")
    if path.endswith(PRISMA):
        outline = Outline(types=tuple(prisma_models(path, content.decode("utf-8-sig", errors="replace"))))
        return _packed(Summary(digest, names=_names(outline), lines=lines), outline, msgpack.encode(Surface()), Body())
    try:
        return _Extractor(path, content).facts(digest, lines)
    except RecursionError:
        return skipped(digest, f"{path} is skipped: its code is nested too deeply")


def parsed(path: str, content: bytes) -> tuple[Source, str]:
    """With what is wrong with it."""
    source = source_of(path, content)
    line = source.first_error_line()
    return source, f"{path}:{line} does not parse, so the file is indexed in part" if line else ""


class _Extractor:
    def __init__(self, path: str, content: bytes) -> None:
        self._source, self._problem = parsed(path, content)
        self._captures = Captures(self._source)
        self._scopes = Scopes(self._source.root, self._captures)
        schemas = find_schemas(self._source.bytes, self._captures, self._scopes)
        self._outliner = Outliner(self._source, self._captures, schemas)
        self._values = ValueTerms(self._captures, self._scopes, self._outliner.ids)
        self._imports: dict[str, int] = {}
        self._may_have_routes = False

    def facts(self, digest: str, lines: int) -> PackedFacts:
        surface = self._surface()
        self._values.finish_slots()
        surface.slots = list(self._values.slots)
        packed_surface = msgpack.encode(surface)
        routes = list(declared_routes(self._source.bytes, self._captures, self._values))
        body = Body(calls=list(self._calls()), uses=self._uses(), routes=routes)
        self._values.finish_slots()
        body.slots = self._values.slots[len(surface.slots) :]
        outline = self._outliner.outline()
        tests = sum(node.kind == "test" for node in outline.nodes)
        lookups = lookups_in(surface, body)
        summary = Summary(
            digest=digest,
            surface_hash=blake2b(packed_surface, digest_size=12).digest(),
            imports=self._imports,
            names=_names(outline),
            lines=lines,
            functions=len(outline.nodes) - tests,
            tests=tests,
            statements=self._captures.count("statement", "return", "import", "binder"),
            may_have_routes=self._may_have_routes or bool(routes),
            problem=self._problem,
            looked_up=lookups.names,
            implied_imports=tuple(sorted(lookups.specifiers.difference(self._imports))),
            may_request=any(site.arguments and site.arguments[0] is not None for site in body.calls),
        )
        return _packed(summary, outline, packed_surface, body)

    def _surface(self) -> Surface:
        assignments = self._values.assignments
        surface = Surface(is_commonjs=bool(assignments.exports))
        surface.exports = {name: self._values.term(value) for name, value in assignments.exports.items()}
        if assignments.exported_binding:
            surface.exports[t.WHOLE_MODULE] = self._values.slot_of(assignments.exported_binding)
        for statement in self._captures["import"]:
            self._imports.setdefault(specifier_of(statement), line_of(statement))
        for statement in self._captures["export"]:
            if statement.parent and statement.parent.type in ("program", "ERROR"):
                self._export(statement, surface)
        self._imports.pop("", None)
        if self._outliner.component:
            surface.exports["default"] = [t.FUNCTION, self._outliner.component.id, [], None]
        return surface

    def _export(self, statement: Node, surface: Surface) -> None:
        def add(exported: str, local: str) -> None:
            for table, exports in zip(self._scopes.top_level, (surface.exports, surface.type_exports), strict=True):
                if binding := table.get(local.encode()):
                    exports[exported] = self._values.slot_of(binding)

        words = {child.type: child for child in statement.children}
        clause = children_of(words.get("export_clause"))
        pairs = [
            (key_name(e.named_children[-1]), key_name(e.child_by_field_name("name")))
            for e in clause
            if e.named_children
        ]
        if specifier := specifier_of(statement):
            self._imports.setdefault(specifier, line_of(statement))
            module: Term = [t.MODULE, specifier]
            passed = {
                new: [t.DEFAULT_EXPORT, specifier] if old == "default" else [t.MEMBER, module, old]
                for new, old in pairs
            }
            passed |= {key_name(name): module for name in children_of(words.get("namespace_export"))}
            surface.exports |= passed
            surface.type_exports |= passed
            surface.stars += [specifier] if "*" in words else []
        elif statement.child_by_field_name("declaration"):
            for name in declared_names(statement):
                add("default" if "default" in words else name, name)
        elif "default" in words or "=" in words:
            value = children_of(statement)[-1]
            exported = "default" if "default" in words else t.WHOLE_MODULE
            surface.exports[exported] = surface.type_exports[exported] = self._values.term(value)
            surface.is_commonjs |= "=" in words
            add(exported, key_name(value) if value.type == "identifier" else "")
        for new, old in pairs if not specifier else ():
            add(new, old)

    def _calls(self) -> Iterator[CallSite]:
        values, id_at, content = self._values, self._outliner.id_at, self._source.bytes
        has_framework = any(pattern.search(content) for pattern in _WEB_FRAMEWORKS)
        has_prefixes = b".route(" in content or b".basePath(" in content
        for node in self._captures["call"]:
            function = first_child(node)
            callee = values.term(function)
            if function is None:
                continue
            if function.type != "member_expression" and (specifier := imported_by(node)):
                self._imports.setdefault(specifier, line_of(node))
            elif callee is not None:
                name = function.children[-1] if function.type == "member_expression" else function
                form = "call" if node.type == "call_expression" else "new"
                site = CallSite(id_at(node.start_byte), callee, name.start_point[0] + 1, form, node.end_byte)
                word = name.text
                passes_router = _ROUTER_NAME.match(content, function.end_byte) or (has_framework and name == function)
                if word in _VERBS or word in _MOUNTS or word in _REQUESTS or passes_router:
                    site.arguments = values.arguments(node)
                    is_lookup = word in _VERBS and len(site.arguments) < 2 and not has_prefixes
                    if not is_lookup and word not in _REQUESTS:
                        self._may_have_routes = True
                        given = children_of(node.child_by_field_name("arguments"))
                        site.argument_names = list(map(argument_name, given))
                yield site
        for tag in self._captures["jsx"]:
            if (component := values.component(tag)) is not None:
                yield CallSite(id_at(tag.start_byte), component, line_of(tag), "jsx", tag.end_byte)
        for tag in self._source.rendered_names() if isinstance(self._source, ComponentSource) else ():
            component = values.term(tag)
            if tag.type == "identifier" and self._scopes.find(tag, is_type=False) is None:
                component = [t.DEFAULT_EXPORT, NUXT_COMPONENTS + text_of(tag)]
            if component is not None:
                yield CallSite(id_at(tag.start_byte), component, line_of(tag), "jsx", tag.end_byte)

    def _uses(self) -> list[tuple[str, Term, bool, int]]:
        found: dict[tuple[str, bytes, bool], tuple[str, Term, bool, int]] = {}
        for is_type, capture in ((False, "use"), (True, "type_use")):
            scopes = self._scopes
            top_level = {n: own for n, own in scopes.top_level[is_type].items() if "function" not in own.node.type}
            for position, name, node in self._captures.named(capture, top_level):
                key, binding = (self._outliner.id_at(position), name, is_type), top_level[name]
                if key not in found and scopes.find(node, is_type=is_type) is binding:
                    found[key] = (key[0], self._values.slot_of(binding), is_type, line_of(node))
        return list(found.values())


def _names(outline: Outline) -> str:
    return "\n".join(node.qualified_name for node in (*outline.nodes, *outline.types)).casefold()


def _packed(summary: Summary, outline: Outline, surface: bytes, body: Body) -> PackedFacts:
    return PackedFacts(summary, msgpack.encode(outline), surface, msgpack.encode(body))
