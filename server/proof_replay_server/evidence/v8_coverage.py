"""Raw V8 coverage, as NODE_V8_COVERAGE or `Profiler.takePreciseCoverage` gives it.

Only the calls of functions are read. V8's block counts call code run that never ran, so they prove no statement.
"""

from collections import defaultdict
from itertools import accumulate
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from proof_replay_server.evidence.executions import Counted, ExecutionCounter
from proof_replay_server.evidence.script_positions import Locate, OutOfDate, ProjectFiles, on_disk, through_map
from proof_replay_server.evidence.source_maps import SourceMap
from proof_replay_server.model.errors import BadInput

_Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Range(Struct, rename="camel"):
    start_offset: _Count
    end_offset: _Count
    count: _Count


class _Function(Struct, rename="camel"):
    # The whole function comes first.
    ranges: Annotated[list[_Range], Meta(min_length=1)]
    function_name: str = ""


class _Script(Struct):
    url: str
    functions: list[_Function]


class _CachedMap(Struct, rename="camel"):
    data: SourceMap | None = None
    line_lengths: list[_Count] = []


class _Coverage(Struct):
    result: list[_Script]
    maps: dict[str, _CachedMap] = field(default_factory=dict, name="source-map-cache")


def count_calls(name: str, content: bytes, files: ProjectFiles, counter: ExecutionCounter) -> list[str]:
    """Adds one JSON document to `counter`. Returns a warning for each script that had to be left out."""
    try:
        coverage = msgspec.json.decode(content.decode("utf-8-sig"), type=_Coverage)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not V8 coverage: {error}") from error
    warnings = []
    for script in coverage.result:
        if path := files.path_of(script.url):
            try:
                locate = _locator(script, path, coverage.maps.get(script.url), files)
            except OutOfDate as error:
                warnings.append(f"{error} is left out: it has changed since it ran, or ran compiled with no source map")
            except (ValueError, RecursionError):
                warnings.append(f"{path} is left out: its source map is malformed")
            else:
                for file, functions in _calls(script, locate).items():
                    counter.add(file, functions, ())
    return warnings


def _locator(script: _Script, path: str, cached: _CachedMap | None, files: ProjectFiles) -> Locate:
    if cached and cached.data and cached.line_lengths:
        line_starts = list(accumulate((length + 1 for length in cached.line_lengths[:-1]), initial=0))
        return through_map(script.url, cached.data, line_starts, files)
    top_level = _top_level(script)
    return on_disk(script.url, path, top_level.ranges[0].end_offset if top_level else None, files)


def _top_level(script: _Script) -> _Function | None:
    """Only the first take after a script has loaded lists it."""
    return next((f for f in script.functions[:1] if not f.function_name and not f.ranges[0].start_offset), None)


def _calls(script: _Script, locate: Locate) -> dict[str, list[Counted]]:
    calls: defaultdict[str, list[Counted]] = defaultdict(list)
    for function in script.functions[1 if _top_level(script) else 0 :]:
        whole = function.ranges[0]
        first, last = locate(whole.start_offset), locate(whole.end_offset - 1)
        if whole.count and first and last and first[0] == last[0]:
            calls[first[0]].append((first[1], last[1], whole.count))
    return calls
