"""graph export, search, node, callers, callees, routes, neighbourhood and tests."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from proof_replay.cli import graph_text
from proof_replay.cli.options import json_option, root_option
from proof_replay.cli.output import complain
from proof_replay.cli.progress import with_progress
from proof_replay.conversion import to_json
from proof_replay.graph import Graph
from proof_replay.graph_types import Subgraph
from proof_replay.wording import one_line
from proof_replay.workspace import Workspace

_NODE_KINDS = ("project", "file", "function", "class", "test", "route", "middleware", "data")
_COUNT = click.IntRange(1, 2000)
target_argument = click.argument("target")


@click.group()
def graph() -> None:
    """Ask the code graph. A TARGET is a name, a path, PATH:NAME, PATH:LINE, a route's label or an id."""


@graph.command()
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@root_option
def export(root: str | None) -> None:
    """Print the whole graph as JSON."""
    workspace = Workspace(root)
    whole = with_progress(workspace, workspace.graph.export)
    click.echo(to_json({"nodes": whole.nodes, "edges": whole.edges}, indent=None))


@graph.command()
@click.argument("text")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(_NODE_KINDS), help="Only nodes of this kind.")
@click.option("--limit", type=_COUNT, default=50, show_default=True)
@json_option
@root_option
def search(text: str, kinds: tuple[str, ...], limit: int, as_json: bool, root: str | None) -> None:
    """Find the nodes whose name contains TEXT."""
    _show(root, as_json, lambda found: found.search(text, kinds=kinds, limit=limit), graph_text.node_lines)


@graph.command()
@target_argument
@json_option
@root_option
def node(target: str, as_json: bool, root: str | None) -> None:
    """Describe a node, with the test files that ran it."""
    _show(root, as_json, lambda found: found.nodes(target), graph_text.detail_lines)


@graph.command()
@target_argument
@json_option
@root_option
def callers(target: str, as_json: bool, root: str | None) -> None:
    """List what calls a function, requests a route, imports a file or uses a data model."""
    _show(root, as_json, lambda found: found.callers(target), graph_text.edge_lines)


@graph.command()
@target_argument
@json_option
@root_option
def callees(target: str, as_json: bool, root: str | None) -> None:
    """List what a function calls."""
    _show(root, as_json, lambda found: found.callees(target), graph_text.edge_lines)


@graph.command()
@click.argument("text", default="")
@json_option
@root_option
def routes(text: str, as_json: bool, root: str | None) -> None:
    """List the routes. With TEXT, only those that contain it, each with its downstream calls and data models."""
    _show(root, as_json, lambda found: found.routes(text, downstream=bool(text)), graph_text.route_lines)


@graph.command()
@target_argument
@click.option("--depth", type=_COUNT, default=1, show_default=True)
@click.option("--direction", type=click.Choice(["in", "out", "both"]), default="both", show_default=True)
@json_option
@root_option
def neighbourhood(target: str, depth: int, direction: str, as_json: bool, root: str | None) -> None:
    """List the edges within some steps of a node."""
    _show(
        root,
        as_json,
        lambda found: found.neighbourhood(target, depth=depth, direction=direction),
        graph_text.edge_lines,
    )


@graph.command()
@click.argument("files", nargs=-1, required=True)
@json_option
@root_option
def tests(files: tuple[str, ...], as_json: bool, root: str | None) -> None:
    """List the test files that a change to FILES affects: first those seen to run them, then those that import them."""
    workspace = Workspace(root)
    here = workspace.root if root else Path.cwd().resolve()
    paths = [
        os.path.relpath((here if (here / file).exists() else workspace.root) / file, workspace.root) for file in files
    ]
    found = with_progress(workspace, lambda: workspace.graph.tests(paths))
    lines = (one_line(f"{t.file}  {t.relation}{', stale' if t.stale else ''}: {t.reason}") for t in found)
    _print([to_json(found)] if as_json else lines)


def _show(
    root: str | None, as_json: bool, ask: Callable[[Graph], Subgraph], in_words: Callable[[Subgraph], Iterable[str]]
) -> None:
    workspace = Workspace(root)
    found = with_progress(workspace, lambda: ask(workspace.graph))
    _print([to_json(found)] if as_json else in_words(found))
    if found.truncated:
        complain("warning: the result was cut off at its limit: narrow the query to see the rest")


def _print(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)
    else:
        complain("none found")
