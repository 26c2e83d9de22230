"""The graph's calls and imports beside the TypeScript compiler's, on packages that ship their source."""

import json
import shutil
from collections import Counter
from pathlib import Path

from benchmarks.timing import scratch_project

HERE = Path(__file__).parent
PACKAGES = ("rxjs", "zod", "immer", "mobx", "@tanstack/query-core")
OPTIONS = {"strict": True, "target": "esnext", "module": "esnext", "moduleResolution": "bundler", "types": []}
# Zod's tests import it by its own name.
OWN_NAME = {"zod": {"zod": ["./src/index.ts"], "zod/*": ["./src/*/index.ts"]}}
TARGETS = {"calls right": 99, "calls found": 95, "imports right": 99, "imports found": 99}


def source_of(package):
    return HERE / "packages" / "node_modules" / package / "src"


def differences(project, package):
    """For each measure: what it is taken over, and those of them that the graph and the compiler disagree on."""
    shutil.copytree(source_of(package), project.root / "src", ignore=shutil.ignore_patterns("*.json", "*.js"))
    project.write({"tsconfig.json": {"compilerOptions": OPTIONS | {"paths": OWN_NAME.get(package, {})}}})
    compiler = json.loads(project.run("node", HERE / "compiler_resolution.cjs", project.root).stdout)
    graph = project.workspace.graph.export()
    nodes = {node.id: node for node in graph.nodes}
    ends = [(edge, nodes[edge.source], nodes[edge.target]) for edge in graph.edges]
    calls = {(a.file, edge.line, f"{b.file}:{b.end_line}") for edge, a, b in ends if edge.kind == "calls"}
    imports = {(a.file, b.file) for edge, a, b in ends if edge.kind == "imports"}
    resolved = {(call["file"], call["line"], call["resolved"]) for call in compiler["calls"] if "resolved" in call}
    declared = {(call["file"], call["line"], place) for call in compiler["calls"] for place in call["declared"]}
    imported = set(map(tuple, compiler["imports"]))
    return {
        "calls right": (calls, calls - resolved - declared),
        "calls found": (resolved, resolved - calls),
        "imports right": (imports, imports - imported),
        "imports found": (imported, imported - imports),
    }


def accuracy():
    counts, misses = Counter(), Counter()
    for package in PACKAGES:
        with scratch_project() as project:
            found = differences(project, package)
        counts.update({name: len(whole) for name, (whole, _) in found.items()})
        misses.update({name: len(missed) for name, (_, missed) in found.items()})
        shares = (
            f"{name} {100 - 100 * len(missed) / len(whole):.1f}% of {len(whole)}"
            for name, (whole, missed) in found.items()
        )
        print(f"graph: {package}: {', '.join(shares)}", flush=True)
    for name, target in TARGETS.items():
        share = 100 - 100 * misses[name] / counts[name]
        print(
            f"graph: {name}: {share:.1f}% of {counts[name]}  target {target}%  {'met' if share >= target else 'MISSED'}"
        )
