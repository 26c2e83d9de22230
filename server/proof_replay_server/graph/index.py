"""The facts of every file in the tree, kept by content so that only changed files are parsed."""

import logging
import os
import posixpath
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, msgpack

from proof_replay_server.graph.cache import FactsCache, Part
from proof_replay_server.graph.extract.extraction import PRISMA, extract, skipped
from proof_replay_server.graph.facts import Body, PackedFacts, Summary, Surface
from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.outline import Outline
from proof_replay_server.model.trees import ReadBlob, Tree

log = logging.getLogger(__name__)
T = TypeVar("T")

# For fewer files, starting a worker takes longer than the work.
_WORTH_WORKERS = 60
_MOST_WORKERS = 6
_BATCH = 40


class Index:
    def __init__(self, root: Path, cache: Path, read_blob: ReadBlob, why_unread: Callable[[str], str]) -> None:
        self._root = root
        self._read_blob = read_blob
        self._languages = Languages(read_blob)
        self._why_unread = why_unread
        self._cache = FactsCache(cache)
        # Entries are replaced whole, so threads need no lock: at worst, two parse the same file.
        self._summaries = self._cache.open()
        # The files of the running update that are still to do.
        self.pending: set[str] = set()
        # Each of these takes a path and a content hash.
        self.outline = lru_cache(maxsize=512)(lambda path, digest: self._part(path, digest, "outline", Outline))
        self.surface = lru_cache(maxsize=1024)(lambda path, digest: self._part(path, digest, "surface", Surface))

    def body(self, path: str, digest: str) -> Body:
        return self._part(path, digest, "body", Body)

    def summary(self, path: str, digest: str) -> Summary:
        known = self._summaries.get(path)
        return known if known and known.digest == digest else self._extract(path, digest).summary

    def outline_in(self, path: str, tree: Tree) -> Outline:
        """Empty unless it is a file of code in this tree."""
        is_code = path in tree and self._languages.is_in_graph(path, tree[path])
        return self.outline(path, tree[path]) if is_code else Outline()

    def indexed(self, files: Tree) -> Tree:
        """Those that the graph has a place for."""
        is_code = self._languages.is_in_graph
        return {path: digest for path, digest in files.items() if is_code(path, digest) or path.endswith(PRISMA)}

    def unparsed(self, files: Tree) -> set[str]:
        known = self._summaries
        return {path for path, digest in files.items() if not (own := known.get(path)) or own.digest != digest}

    def update(self, files: Tree, removed: list[str]) -> dict[str, Summary]:
        """The summaries of those among `files` that are indexed."""
        wanted = self.indexed(files)
        self.pending = self.unparsed(wanted)
        if len(self.pending) >= _WORTH_WORKERS:
            todo = [(path, wanted[path]) for path in sorted(self.pending)]
            count = min(_MOST_WORKERS, os.cpu_count() or 1)
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(self._run_worker, (todo[start::count] for start in range(count))))
        summaries = {path: self.summary(path, digest) for path, digest in wanted.items()}
        if removed:
            self._cache.write((), [path for path in removed if self._summaries.pop(path, None)])
        return summaries

    def paths(self) -> list[str]:
        return list(self._summaries)

    def importers(self, target: str, tree: Tree, parses_until: float) -> Iterator[str]:
        """The files that import `target`: by a relative path, or perhaps by an alias that ends in its name.

        Unlike the graph, this errs towards yes, and works on any tree. Past `parses_until`, a time of the monotonic
        clock, it passes over the files that are not indexed yet, of which a branch switch leaves thousands.
        """
        stem = _stem(target)
        for path, digest in tree.items():
            summary = self._summaries.get(path)
            if not (summary and summary.digest == digest):
                if time.monotonic() > parses_until or not self._languages.is_in_graph(path, digest):
                    continue
                summary = self.summary(path, digest)
            for specifier in summary.imports:
                if specifier.startswith("."):
                    could_match = stem == "index" or stem in specifier
                    language = self._languages.of(path, digest) if could_match else None
                    is_match = language is not None and language.resolve_import(path, specifier, tree) == target
                else:
                    is_match = "/" in specifier and _stem(specifier) == stem
                if is_match:
                    yield path
                    break

    def _part(self, path: str, digest: str, part: Part, kind: type[T]) -> T:
        try:
            return msgpack.decode(self._cache.read(path, digest, part) or b"", type=kind)
        except DecodeError:
            return msgpack.decode(getattr(self._extract(path, digest), part), type=kind)

    def _extract(self, path: str, digest: str) -> PackedFacts:
        content = self._read_blob(digest)
        try:
            facts = skipped(digest, self._why_unread(path)) if content is None else extract(path, digest, content)
        except Exception:
            log.exception("%s could not be indexed", path)
            facts = skipped(digest, f"{path} is skipped: the indexer failed on it, see `proof-replay daemon logs`")
        self._keep([(path, facts)])
        return facts

    def _keep(self, batch: list[tuple[str, PackedFacts]]) -> None:
        self._cache.write(batch)
        for path, facts in batch:
            self._summaries[path] = facts.summary
            self.pending.discard(path)

    def _run_worker(self, files: list[tuple[str, str]]) -> None:
        """Whatever it leaves undone is done in this process afterwards."""
        command = [sys.executable, "-P", "-m", "proof_replay_server.graph.extract.worker", str(self._root)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
            assert worker.stdin
            assert worker.stdout
            with worker.stdin:
                worker.stdin.write(msgpack.encode(files))
            batch = []
            for path, _ in files:
                length = int.from_bytes(worker.stdout.read(4))
                if length and len(packed := worker.stdout.read(length)) == length:
                    batch.append((path, msgpack.decode(packed, type=PackedFacts)))
                if len(batch) == _BATCH:
                    self._keep(batch)
                    batch = []
            self._keep(batch)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
