"""sessions and session."""

import click

from proof_replay.cli.options import root_option
from proof_replay.conversion import to_json
from proof_replay.workspace import Workspace


@click.command()
@root_option
def sessions(root: str | None) -> None:
    """Print every session as JSON, oldest first, with imported history."""
    click.echo(to_json(list(Workspace(root).sessions())))


@click.command()
@click.option("--session", "session_id", required=True, metavar="ID", help="Our id for it, or the agent's id.")
@root_option
def session(session_id: str, root: str | None) -> None:
    """Print one session as JSON."""
    click.echo(to_json(Workspace(root).session(session_id)))
