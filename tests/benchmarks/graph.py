"""Indexing beside tree-sitter parsing the same files on one core, a save's way to a query, and memory."""

import os
import re
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import tree_sitter_typescript
from tree_sitter import Language, Parser

from benchmarks.accuracy import source_of
from benchmarks.timing import SCALE, medians, report, scratch_project

# Real code without its test suites, which are most of Zod and have few functions.
LEFT_OUT = shutil.ignore_patterns("tests", "__tests__", "benchmarks", "*.json", "*.js")
SAVES = 30
# Every file imports this one, so that the imports alone rule out no file as its caller. One in a hundred calls it.
SHARED = {"shared.ts": "export function trace() {}\nexport const isTracing = false;\n"}
USES = (b"import { trace } from '%s'; trace();\n", *[b"import { isTracing } from '%s';\n"] * 99)


def fill(project, lines):
    """Copies of real packages, each with contents of its own, until there are that many lines."""
    total, copy, uses = 0, 0, cycle(USES)
    project.write(SHARED)
    while total < lines:
        copy += 1
        for package in ("rxjs", "mobx", "@tanstack/query-core", "immer", "zod"):
            folder = project.root / f"copy{copy}" / Path(package).name
            if total < lines:
                for path in shutil.copytree(source_of(package), folder, ignore=LEFT_OUT).rglob("*.ts"):
                    total += path.read_bytes().count(b"\n")
                    shared = os.path.relpath(project.root / "shared", path.parent).encode()
                    path.write_bytes(path.read_bytes() + b"// copy %d\n" % copy + next(uses) % shared)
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


def first_query(project, name, ask, target):
    """In a daemon that has just started, and has resolved nothing."""
    project.workspace.stop_daemon()
    index_time(project)
    first = seconds(lambda: ask(project.workspace.graph))
    report(f"the first {name}", 0, first, first, target, " s")


def status_beside_a_query(project):
    project.start()
    project.append("copy1/rxjs/internal/util/lift.ts", "operate(String);\n")
    (at_rest,) = medians(3, project.status)
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(project.workspace.graph.export)
        (beside,) = medians(3, project.status, warm_up=False)
        busy.result()
    report("`status` while a query resolves every file", at_rest, beside, beside / at_rest, 2, "x")


def at_size(lines, megabytes):
    with scratch_project() as project:
        size = f"{fill(project, lines):,} lines, {len(list(project.root.rglob('*.ts'))):,} files"
        floor, cold = parse_floor(project), index_time(project)
        report(f"cold index, {size}", floor, cold, cold / floor, 2.5, "x")
        project.workspace.stop_daemon()
        warm = index_time(project)
        report("restart", floor, warm, warm / floor, 0.5, "x")
        lift = "copy1/rxjs/internal/util/lift.ts"
        first_query(project, "`routes`", lambda graph: graph.routes(), None)
        first_query(project, "`tests`", lambda graph: graph.tests([lift]), None)
        first_query(project, "`neighbourhood`", lambda graph: graph.neighbourhood(f"{lift}:operate"), None)
        first_query(project, "`callers` in a file that all import", lambda graph: graph.callers("shared.ts:trace"), 1)
        first_query(project, "`callers`", lambda graph: graph.callers(f"{lift}:operate"), 1)
        saved = save_to_query(project)
        report("a save, until a query has it", 0, saved, saved * 1000, 50, " ms")
        report("resident after all of that", 0, 0, resident_megabytes(project), megabytes, " MB")
        status_beside_a_query(project)


def graph():
    at_size(200_000 * SCALE, 150 if SCALE == 1 else 600)
