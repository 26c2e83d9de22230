"""The syntax tree of a file, be it a script or a component."""

from proof_replay_server.languages.components.syntax.source import EXTENSIONS, ComponentSource
from proof_replay_server.languages.javascript.syntax.source import Source


def source_of(path: str, content: bytes) -> Source:
    return ComponentSource(path, content) if path.endswith(EXTENSIONS) else Source(path, content)
