"""Which paths the text of each file mentions. No parser reads it, so any language will do and a tree is quick."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from proof_replay_server.changes.file_names import may_mention_files, stem_of
from proof_replay_server.model.layered import layered
from proof_replay_server.model.trees import ReadBlob, Tree, delta_between

_QUOTED = re.compile(r"""["'`]((?:[^\s"'`$]|\$\{[^{}\n]{0,80}\}|\$){1,200}+)["'`]""")
_BEFORE_A_SPECIFIER = re.compile(r"\b(?:from|import|(?:import|require|require\.resolve)\s*\()\s*\Z")
_PATH_CALL = re.compile(r"(?:join|resolve|readdir|readdirSync)\(((?:[^()]|\([^()]*\)){1,300}+)\)")
_FOLDER_NAME = re.compile(r"(?:dir|directory|path|folder|root)\s*[=:]\s*\Z", re.IGNORECASE)
_COMMAND = re.compile(r"(?:node|tsx|bash) +(?:-\S+ +)*([\w./-]+)")
_COMPUTED = re.compile(r"\$\{[^{}]*\}|\{[^{}]*\}|<rootDir>")
_PATH = re.compile(r"[\w@~#$.*/\[\]()+-]+")
# Versions that no tree holds any more are dropped once there are this many times more than the tree has.
_MOST_VERSIONS_PER_FILE = 4


class Mention(NamedTuple):
    file: str
    digest: str
    # The fixed part: a file, perhaps without its extension, or a folder.
    path: str
    # `path` is from the root. Otherwise it may begin anywhere.
    is_anchored: bool
    # The specifier, if this is an import.
    specifier: str
    # If the rest of the path is computed: its fixed end, after a `*`.
    rest: str


class MentionTable:
    """The mentions in all versions that were read. It only grows, so threads share it without a lock."""

    def __init__(self, read_blob: ReadBlob) -> None:
        self._read_blob = read_blob
        self._read: set[tuple[str, str]] = set()
        self._last_tree: Tree = {}
        # By the stem of the path's last part.
        self.by_word: dict[str, list[Mention]] = {}
        # The imports that are not relative, whose words need not be those of the file.
        self.bare_imports: list[Mention] = []
        # What each version imports.
        self.specifiers: dict[tuple[str, str], set[str]] = {}

    def __len__(self) -> int:
        return len(self._read)

    def read(self, versions: Iterable[tuple[str, str]]) -> None:
        for version in [version for version in versions if version not in self._read]:
            # Another thread may be at the same work.
            if version not in self._read:
                mentions = self._mentions_in(*version)
                self.specifiers[version] = {own.specifier for own in mentions if own.specifier}
                for mention in mentions:
                    self.by_word.setdefault(word_of(mention.path), []).append(mention)
                    if mention.specifier and not mention.is_anchored:
                        self.bare_imports.append(mention)
                self._read.add(version)

    def read_tree(self, tree: Tree) -> None:
        self.read((path, digest) for path, digest in delta_between(self._last_tree, tree).items() if digest)
        self._last_tree = layered(tree)

    def _mentions_in(self, file: str, digest: str) -> set[Mention]:
        content = self._read_blob(digest) if may_mention_files(file) else None
        if not content or not (content.startswith(b"#!") or "." in posixpath.basename(file)):
            return set()
        texts = set(_paths_in(content.decode(errors="replace")))
        return {mention for text, is_import in texts for mention in _read_path(file, digest, text, is_import)}


class Mentions:
    """Keeps one table between verdicts, so that each version of a file is read once."""

    def __init__(self, read_blob: ReadBlob) -> None:
        self._read_blob = read_blob
        self._table = MentionTable(read_blob)
        self._read_ahead: Tree = {}

    def read_ahead(self, tree: Tree, may_go_on: Callable[[], bool]) -> None:
        """Spares the next hook that needs them the wait. If it is broken off, the next call does the rest."""
        table = self.table_for(tree)
        for path, digest in delta_between(self._read_ahead, tree).items():
            if digest and (path, digest) not in table.specifiers:
                if not may_go_on():
                    return
                table.read([(path, digest)])
        table.read_tree(tree)
        self._read_ahead = tree

    def table_for(self, tree: Tree) -> MentionTable:
        if len(self._table) > _MOST_VERSIONS_PER_FILE * len(tree) + 10_000:
            self._table = MentionTable(self._read_blob)
        return self._table


def word_of(path: str) -> str:
    return stem_of(path).lstrip("@~#$")


def _paths_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is imported."""
    for found in _QUOTED.finditer(text):
        start, literal = found.start(), found[1]
        before = text[max(start - 24, 0) : start].rstrip()
        if before.endswith(("from", "import", "(")) and _BEFORE_A_SPECIFIER.search(before):
            yield literal, True
        elif "/" in literal or "." in literal or (before.endswith(("=", ":")) and _FOLDER_NAME.search(before)):
            yield literal, False
    for call in _PATH_CALL.finditer(text):
        if _QUOTED.search(call[1]):
            parts = (_QUOTED.fullmatch(argument.strip()) for argument in call[1].split(",") if argument.strip())
            yield "/".join(part[1] if part else "*" for part in parts), False
    yield from ((command[1], False) for command in _COMMAND.finditer(text) if "/" in command[1] or "." in command[1])


def _read_path(file: str, digest: str, text: str, is_import: bool) -> Iterator[Mention]:
    pattern = _COMPUTED.sub("*", text).partition("?")[0]
    if not _PATH.fullmatch(pattern):
        return
    parts = [part for part in pattern.split("/") if part]
    while parts and not parts[0].strip("*"):
        del parts[0]
    length = next((index for index, part in enumerate(parts) if "*" in part), len(parts))
    if not length:
        return
    is_computed = length < len(parts) or (pattern.endswith("/") and not is_import)
    rest = "*" + (parts[-1].rpartition("*")[2] if "*" in parts[-1] else "") if is_computed else ""
    path, specifier = posixpath.normpath("/".join(parts[:length])), text if is_import else ""
    is_relative = parts[0] in (".", "..")
    if is_relative:
        anchored = posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
        yield Mention(file, digest, anchored, True, specifier, rest)
    # What is not imported may be relative to the working folder.
    if not (is_relative and is_import) and (floating := path.replace("../", "")) not in (".", ".."):
        yield Mention(file, digest, floating, False, specifier, rest)
