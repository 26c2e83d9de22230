"""Source maps, plain or indexed, for coverage that was collected elsewhere. The recorder has a decoder of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

_DIGITS = {c: n for n, c in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")}
_IS_ABSOLUTE = re.compile(r"/|\w+:")


class Offset(Struct, frozen=True):
    line: int
    column: int


class Section(Struct, frozen=True):
    offset: Offset
    map: "SourceMap"


class SourceMap(Struct, frozen=True, rename="camel"):
    sources: tuple[str | None, ...] = ()
    sources_content: tuple[str | None, ...] | None = None
    source_root: str | None = None
    mappings: str = ""
    sections: tuple[Section, ...] = ()


class MapSource(NamedTuple):
    url: str
    content: str | None


class Segment(NamedTuple):
    """All from 0."""

    line: int
    column: int
    source: int
    source_line: int
    source_column: int


def sources_of(source_map: SourceMap) -> list[MapSource]:
    if source_map.sections:
        return [source for section in source_map.sections for source in sources_of(section.map)]
    root = f"{source_map.source_root.removesuffix('/')}/" if source_map.source_root else ""
    contents = dict(enumerate(source_map.sources_content or ()))
    return [
        MapSource(url if _IS_ABSOLUTE.match(url) else root + url, contents.get(index))
        for index, url in enumerate(url or "" for url in source_map.sources)
    ]


def segments_of(source_map: SourceMap) -> Iterator[Segment]:
    """Those that have a source. Raises ValueError if the map is malformed."""
    first_source = 0
    for section in source_map.sections:
        for segment in segments_of(section.map):
            yield segment._replace(
                line=segment.line + section.offset.line,
                column=segment.column + (0 if segment.line else section.offset.column),
                source=segment.source + first_source,
            )
        first_source += len(sources_of(section.map))
    source = source_line = source_column = 0
    for line, encoded in enumerate(source_map.mappings.split(";")):
        column = 0
        for steps in map(_numbers, filter(None, encoded.split(","))):
            column += steps[0]
            if len(steps) >= 4:
                source, source_line, source_column = source + steps[1], source_line + steps[2], source_column + steps[3]
                yield Segment(line, column, source, source_line, source_column)


def _numbers(encoded: str) -> list[int]:
    numbers = []
    value = shift = 0
    for character in encoded:
        if character not in _DIGITS or shift > 32:
            raise ValueError("not a source map")
        value += (_DIGITS[character] & 31) << shift
        shift += 5
        if _DIGITS[character] < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    if shift:
        raise ValueError("not a source map")
    return numbers
