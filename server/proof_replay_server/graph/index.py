"""The outline of every script in the tree, kept by content so that only changed files are parsed."""

import posixpath
from collections.abc import Iterator, Mapping

from proof_replay_server.graph.outline import outline_of
from proof_replay_server.model.limits import MAX_FILE_BYTES, MIB
from proof_replay_server.model.outline import Outline
from proof_replay_server.model.trees import ReadBlob, Tree, is_script
from proof_replay_server.syntax.modules import resolve_relative


class Index:
    def __init__(self, read_blob: ReadBlob) -> None:
        self._read_blob = read_blob
        # Entries are replaced whole, so threads need no lock: at worst, two parse the same file.
        self._outlines: dict[str, tuple[str, Outline]] = {}

    def outline(self, path: str, digest: str) -> Outline:
        known = self._outlines.get(path)
        if known is None or known[0] != digest:
            content = self._read_blob(digest)
            skipped = f"{path} is not indexed: it is a link, unreadable or over {MAX_FILE_BYTES // MIB} MiB"
            outline = Outline(problem=skipped) if content is None else outline_of(path, content)
            known = self._outlines[path] = (digest, outline)
        return known[1]

    def outline_in(self, path: str, tree: Tree) -> Outline:
        """Empty unless it is a script of this tree."""
        return self.outline(path, tree[path]) if path in tree and is_script(path) else Outline()

    def update(self, tree: Tree) -> Mapping[str, Outline]:
        for path in self._outlines.copy().keys() - tree.keys():
            self._outlines.pop(path, None)
        return {path: self.outline(path, digest) for path, digest in tree.items() if is_script(path)}

    def importers(self, target: str, tree: Tree) -> Iterator[str]:
        """The files that import `target`: by a relative path, or perhaps by an alias that ends in its name."""
        stem = _stem(target)
        for path, digest in tree.items():
            for specifier in self.outline(path, digest).imports if is_script(path) else ():
                if specifier.startswith("."):
                    could_match = stem == "index" or stem in specifier
                    is_match = could_match and resolve_relative(path, specifier, tree) == target
                else:
                    is_match = "/" in specifier and _stem(specifier) == stem
                if is_match:
                    yield path
                    break


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
