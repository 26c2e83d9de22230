"""Indexing beside tree-sitter parsing the same files on one core, a save's way to a query, and memory."""

import re
import shutil
import statistics
import time
from pathlib import Path

import tree_sitter_typescript
from tree_sitter import Language, Parser

from benchmarks.accuracy import source_of
from benchmarks.timing import SCALE, report, scratch_project

# Real code without its test suites, which are most of Zod and have few functions.
LEFT_OUT = shutil.ignore_patterns("tests", "__tests__", "benchmarks", "*.json", "*.js")
SAVES = 30


def fill(project, lines):
    """Copies of real packages, each with contents of its own, until there are that many lines."""
    total = copy = 0
    while total < lines:
        copy += 1
        for package in ("rxjs", "mobx", "@tanstack/query-core", "immer", "zod"):
            folder = project.root / f"copy{copy}" / Path(package).name
            if total < lines:
                for path in shutil.copytree(source_of(package), folder, ignore=LEFT_OUT).rglob("*.ts"):
                    total += path.read_bytes().count(b"\n")
                    path.write_bytes(path.read_bytes() + b"// copy %d\n" % copy)
    return total


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def parse_floor(project):
    parser = Parser(Language(tree_sitter_typescript.language_typescript()))
    contents = [path.read_bytes() for path in project.root.rglob("*.ts")]
    return seconds(lambda: sum(parser.parse(content).root_node.child_count for content in contents))


def index_time(project):
    """From the moment that the daemon answers, so without its imports."""
    project.workspace.start_daemon()
    return seconds(lambda: project.workspace.graph.nodes("copy1/rxjs/index.ts"))


def resident_megabytes(project):
    status = Path(f"/proc/{project.workspace.start_daemon().pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def save_to_query(project):
    path, graph, times = "copy1/rxjs/internal/operators/map.ts", project.workspace.graph, []
    for number in range(SAVES):
        start = time.perf_counter()
        project.append(path, f"export function added{number}() {{ return map(String); }}\n")
        assert graph.callees(f"added{number}").edges
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def at_size(lines, megabytes):
    with scratch_project() as project:
        size = f"{fill(project, lines):,} lines, {len(list(project.root.rglob('*.ts'))):,} files"
        floor, cold = parse_floor(project), index_time(project)
        report(f"cold index, {size}", floor, cold, cold / floor, 2.5, "x")
        project.workspace.stop_daemon()
        warm = index_time(project)
        report("restart", floor, warm, warm / floor, 0.5, "x")
        first = seconds(lambda: project.workspace.graph.callers("copy1/rxjs/internal/util/lift.ts:operate"))
        report("the first `callers`, which resolves every file", floor, first, first / floor, None, "x")
        saved = save_to_query(project)
        report("a save, until a query has it", 0, saved, saved * 1000, 50, " ms")
        report("resident after all of that", 0, 0, resident_megabytes(project), megabytes, " MB")


def graph():
    at_size(200_000 * SCALE, 150 if SCALE == 1 else 600)
