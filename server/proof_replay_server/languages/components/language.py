"""Vue and Svelte components behind the `Language` interface."""

from proof_replay_server.languages.components.component import Component
from proof_replay_server.languages.components.syntax.source import EXTENSIONS
from proof_replay_server.languages.interface import ParsedFile
from proof_replay_server.languages.javascript.language import JavaScript


class Components(JavaScript):
    """They are modules of a JavaScript project, so imports, snapshots and errors work as they do there."""

    shows_every_use = False

    def claims(self, path: str, first_line: bytes) -> bool:
        return path.endswith(EXTENSIONS)

    def parse(self, path: str, content: bytes) -> ParsedFile:
        return Component(path, content)


COMPONENTS = Components()
