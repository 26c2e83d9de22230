"""Where an offset into a script that V8 ran lies in the project's source."""

import base64
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import urljoin

from msgspec import json

from proof_replay_server.evidence.source_maps import SourceMap, segments_of, sources_of

_MAP_COMMENT = re.compile(r"^//# sourceMappingURL=(\S+)\s*\Z", re.MULTILINE)
_LINE_END = re.compile(r"(?<=[\n\u2028\u2029])")

# A path from the root, and an offset into that file without its BOM.
Position = tuple[str, int]
Locate = Callable[[int], Position | None]


@dataclass(frozen=True)
class ProjectFiles:
    # Of a URL. None if it is not one of the project's own files.
    path_of: Callable[[str], str | None]
    # With its BOM. None if it cannot be read.
    text_of: Callable[[str], str | None]


class OutOfDate(Exception):
    """The named file is not what V8 ran."""


def on_disk(url: str, path: str, length: int | None, files: ProjectFiles) -> Locate:
    """For a script that ran as it is on disk. `length` is V8's, if it gave one."""
    text = files.text_of(path)
    if text is None:
        raise OutOfDate(path)
    own_length, has_bom = _units(text), text.startswith("\ufeff")
    # ES modules lose their BOM, and Node adds a comment to TypeScript whose types it strips.
    comments = (0, *(_units(f"\n\n//# sourceURL={name}") for name in (url, url.removeprefix("file://"))))
    kept_bom = {own_length + comment - lost: has_bom - lost for comment in comments for lost in {0, has_bom}}
    if length is not None and length not in kept_bom:
        raise OutOfDate(path)
    if reference := _MAP_COMMENT.search(text):
        map_url, source_map = _read_map(url, reference[1], files)
        if source_map:
            return through_map(map_url, source_map, _line_starts(text), files)
    shift = kept_bom.get(length or own_length, 0)
    return lambda offset: (path, offset - shift)


def through_map(map_url: str, source_map: SourceMap, line_starts: Sequence[int], files: ProjectFiles) -> Locate:
    sources: dict[int, tuple[str, list[int]]] = {}
    for index, source in enumerate(sources_of(source_map)):
        if path := files.path_of(urljoin(map_url, source.url)):
            text = (files.text_of(path) or "").removeprefix("\ufeff")
            if source.content and source.content.removeprefix("\ufeff") != text:
                raise OutOfDate(path)
            sources[index] = path, _line_starts(text)
    positions: dict[int, Position | None] = {}
    for segment in segments_of(source_map) if sources else ():
        if 0 <= segment.line < len(line_starts):
            path, starts = sources.get(segment.source, ("", []))
            is_known = 0 <= segment.source_line < len(starts)
            position = (path, starts[segment.source_line] + segment.source_column) if is_known else None
            positions[line_starts[segment.line] + segment.column] = position
    offsets = sorted(positions)
    return lambda offset: positions[offsets[index - 1]] if (index := bisect_right(offsets, offset)) else None


def _read_map(url: str, reference: str, files: ProjectFiles) -> tuple[str, SourceMap | None]:
    if reference.startswith("data:"):
        return url, json.decode(base64.b64decode(reference.partition("base64,")[2]), type=SourceMap)
    map_url = urljoin(url, reference)
    path = files.path_of(map_url)
    text = path and files.text_of(path)
    return map_url, json.decode(text.removeprefix("\ufeff"), type=SourceMap) if text else None


def _line_starts(text: str) -> list[int]:
    return list(accumulate(map(_units, _LINE_END.split(text)[:-1]), initial=0))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
