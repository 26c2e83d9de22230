"""The reader and the recorder are held to the real compilers, on the components of published packages."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from proof_replay_server.languages.components.component import Component
from proof_replay_server.languages.components.syntax.template import Construct, Expression, Region
from proof_replay_server.languages.components.units.detection import Detections
from proof_replay_server.model.challenge import CHANNEL_PLACEHOLDER
from support.components import WIDE_PACKAGES

pytestmark = pytest.mark.wide

# Each folder, and the fewest components that it must give.
FOLDERS = {"reka-ui/src": 300, "bits-ui/dist": 200, "carbon-components-svelte/src": 200}
each_package = pytest.mark.parametrize("folder", FOLDERS)


def components_in(folder):
    paths = sorted((WIDE_PACKAGES / "node_modules" / folder).rglob("*"))
    found = [Component(str(path), path.read_bytes()) for path in paths if path.suffix in (".vue", ".svelte")]
    assert len(found) >= FOLDERS.get(folder, 1)
    return found


def compiled_places(changed):
    given = ({"path": own.path, "text": own.text.decode(), "outline": parts[0].outline} for own, parts in changed)
    script = Path(__file__).with_name("compiled_places.cjs")
    lines = b"\n".join(map(msgspec.json.encode, given))
    return map(
        json.loads,
        subprocess.run(["node", script], input=lines, stdout=subprocess.PIPE, check=True).stdout.splitlines(),
    )


def compiled(components):
    """For each, the sides for which the compiler takes it."""
    bare = [(own, [msgspec.structs.replace(parts[0], outline=None)]) for own, parts in components]
    return [[side for side, found in places.items() if found] for places in compiled_places(bare)]


def is_located(detection, offsets):
    has_probe = any(start <= offset < end for start, end in detection.entry for offset in offsets)
    inferred = detection.runs_with_witness and is_located(detection.witness, offsets)
    return has_probe or inferred or detection.runs_with_module


def misplaced_regions(component, behind):
    """Those whose probe stands before code that the compiler's own map puts at an expression of another region."""
    source, detections = component.source, Detections(component.source)
    starts = {source.offset(own.span[0]): own for own in source.expressions}
    for construct in (part for part in source.template.descendants() if isinstance(part, Construct)):
        for region in (own for own in construct.regions if isinstance(own, Region)):
            inside = {part for part in region.descendants() if isinstance(part, Expression)}
            mapped = {starts[offset] for offset in behind.get(str(detections.mark_of(region)), ()) if offset in starts}
            if mapped and inside and mapped.isdisjoint(inside):
                yield f"{component.path}:{source.line_at(region.at)}"


@each_package
def test_each_is_read_and_other_line_ends_change_nothing(folder):
    for component in components_in(folder):
        assert component.first_error_line() is None, component.path
        with_crlf = Component(component.path, b"\xef\xbb\xbf" + component.text.replace(b"\n", b"\r\n"))
        assert with_crlf.changed_statements(component) == [], component.path


@each_package
def test_they_still_compile_with_probes_in_their_source(folder):
    changed = [(own, parts) for own in components_in(folder)[1::2] if (parts := own.changed_statements(None))]
    probed = [own.with_probes([part.detection for part in parts], 0) for own, parts in changed]
    texts = (own.text.replace(CHANNEL_PLACEHOLDER.encode(), b"{}") for own in probed)
    rewritten = [(Component(own.path, text), parts) for (own, parts), text in zip(changed, texts, strict=True)]
    for (component, _), before, after in zip(changed, compiled(changed), compiled(rewritten), strict=True):
        assert after == before, component.path


@each_package
def test_the_recorder_finds_their_parts_where_the_compiler_put_them(folder):
    changed = [(own, parts) for own in components_in(folder)[::2] if (parts := own.changed_statements(None))]
    located, misplaced = Counter(), []
    for (component, parts), places in zip(changed, compiled_places(changed), strict=True):
        source = component.source
        scripts = [range(source.line_at(own.span[0]), source.line_at(own.span[1]) + 1) for own in source.scripts]
        for side, found in ((side, found) for side, found in places.items() if found):
            assert found["isParsed"], component.path
            misplaced += misplaced_regions(component, found["behind"])
            # Of a Vue component only the template is compiled here, so no function that it names is found.
            for part in parts:
                is_named = part.kind == "handler" and part.text.isidentifier()
                if not source.is_vue or not (is_named or any(part.line in lines for lines in scripts)):
                    located[side, part.kind == "branch", is_located(part.detection, found["offsets"])] += 1
    assert misplaced == []
    for side, is_branch in (("dom", True), ("server", True), ("dom", False)):
        assert located[side, is_branch, True] > 100 * max(located[side, is_branch, False], 1), located
