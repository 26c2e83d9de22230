"""init, scan and completion."""

from pathlib import Path

import click

from proof_replay.cli.history import offer_import
from proof_replay.cli.options import root_option
from proof_replay.cli.output import warn
from proof_replay.cli.progress import with_progress
from proof_replay.conversion import to_json
from proof_replay.workspace import Workspace


@click.command()
@root_option
def init(root: str | None) -> None:
    """Make this folder a workspace: write the default config and index the code."""
    workspace = Workspace(root or Path.cwd())
    found = with_progress(workspace, lambda: workspace.scan(write_default_config=True))
    warn(found.warnings)
    click.echo(f"Set up {workspace.root}: {found.files} files, {found.functions} functions, {found.tests} tests.")
    offer_import(workspace)
    click.echo('Next: proof-replay start --prompt "the bug to fix"', err=True)


@click.command()
@root_option
def scan(root: str | None) -> None:
    """Bring the index up to date, and print its counts as JSON."""
    workspace = Workspace(root)
    found = with_progress(workspace, workspace.scan)
    warn(found.warnings)
    click.echo(to_json(found))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "proof-replay", "_PROOF_REPLAY_COMPLETE", f"{shell}_source")
