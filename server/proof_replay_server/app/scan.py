"""Use case: index the workspace as it is now."""

from typing import NamedTuple

from proof_replay_server.app.context import Context
from proof_replay_server.workspace.config_file import read_config, read_stop_policy, write_default_config

_MOST_WARNINGS = 50
# The npm tool's default list lacks these, and its users' configs carry that list.
_IMPLIED_EXTENSIONS = {".ts": (".mts", ".cts")}


class ScanCounts(NamedTuple):
    files: int
    functions: int
    tests: int
    statements: int
    warnings: list[str]


def scan(context: Context, *, write_config: bool) -> ScanCounts:
    if write_config:
        write_default_config(context.state.config)
    config, warnings = read_config(context.state.config)
    read_stop_policy(context.state.root, config)
    extensions = tuple(e for given in config.source_extensions for e in (given, *_IMPLIED_EXTENSIONS.get(given, ())))
    outlines = [outline for path, outline in sorted(context.live.rescan(config).items()) if path.endswith(extensions)]
    kinds = [node.kind for outline in outlines for node in outline.nodes]
    return ScanCounts(
        files=len(outlines),
        functions=kinds.count("function"),
        tests=kinds.count("test"),
        statements=sum(len(outline.statement_lines) for outline in outlines),
        warnings=[*warnings, *(outline.problem for outline in outlines if outline.problem)][:_MOST_WARNINGS],
    )
