"""A test's stored snapshots, in the layouts of the common runners. They are part of its code."""

import posixpath
import re

from proof_replay_server.languages.javascript.syntax.tokens import fingerprint
from proof_replay_server.model.evidence import TestId
from proof_replay_server.model.layered import layered, paths_under
from proof_replay_server.model.trees import ReadBlob, Tree

# node:test, Jest and Vitest.
_ENTRY = re.compile(r"^exports\[`(.*?) \d+`\] = `(.*?)(?<!\\)`;$", re.MULTILINE | re.DOTALL)
# AVA keeps a binary file, and beside it a report with a section for each test.
_SECTION = re.compile(r"^## ([^\n]*)\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_IN_THE_CODE = re.compile(r"InlineSnapshot\(\s*[^)\s]|FileSnapshot\(")


def snapshot_entries(test: TestId, tree: Tree, read_blob: ReadBlob) -> set[str]:
    def texts(*paths: str) -> list[str]:
        contents = (read_blob(tree[path]) or b"" for path in paths if path in tree)
        return [content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n") for content in contents]

    folder, name = posixpath.split(test.file)
    titles = (" ".join(test.name), test.title)
    entries = [
        entry[0]
        for text in texts(f"{test.file}.snapshot", posixpath.join(folder, "__snapshots__", f"{name}.snap"))
        for entry in _ENTRY.finditer(text)
        for key in [re.sub(r"\\(.)", r"\1", entry[1])]
        if (key.startswith(titles) and key.partition(": ")[0] in {title.partition(": ")[0] for title in titles})
        or key.startswith(f"{test.title} > ")
    ]
    reports = (posixpath.join(folder, inner, f"{name}.md") for inner in ("", "snapshots", "__snapshots__"))
    entries += (s[0].strip() for text in texts(*reports) for s in _SECTION.finditer(text) if s[1] == test.title)
    # Playwright's are files, whose names do not always say whose they are.
    entries += (tree[path] for path in paths_under(layered(tree), [f"{test.file}-snapshots"]))
    return {fingerprint([b"snapshot", entry.encode()]) for entry in entries}


def holds_its_snapshot(code: str) -> bool:
    return bool(_IN_THE_CODE.search(code))
