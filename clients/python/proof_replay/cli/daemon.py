"""daemon start, stop, status, logs, run and install-service."""

import json
import os
import sys

import click

from proof_replay.cli.options import json_option, root_option
from proof_replay.conversion import to_json
from proof_replay.installers.settings_files import replace_file
from proof_replay.launcher import daemon_command
from proof_replay.roots import STATE_FOLDER, find_root
from proof_replay.types import DaemonStatus
from proof_replay.workspace import Workspace
from proof_replay_hook.platforms import IS_MAC


@click.group()
def daemon() -> None:
    """Manage the workspace's daemon. Any other command starts it when needed."""


@daemon.command()
@root_option
def start(root: str | None) -> None:
    """Start the daemon, unless it is running."""
    click.echo(_in_words(Workspace(root).start_daemon()))


@daemon.command()
@root_option
def stop(root: str | None) -> None:
    """Stop the daemon, and wait for it to exit. One that does not answer is killed."""
    click.echo("stopped" if Workspace(root).stop_daemon() else "not running")


@daemon.command()
@json_option
@root_option
def status(as_json: bool, root: str | None) -> None:
    """Say whether the daemon is running. Exit 1 if it is not."""
    found = Workspace(root).daemon_status()
    if found is None:
        click.echo(to_json({"running": False, "pid": None, "socket": None}) if as_json else "not running")
        sys.exit(1)
    click.echo(to_json({"running": True, **json.loads(to_json(found))}) if as_json else _in_words(found))


@daemon.command()
@root_option
def logs(root: str | None) -> None:
    """Print the daemon's log."""
    log = find_root(root) / STATE_FOLDER / "daemon.log"
    if log.exists():
        click.echo(log.read_text(errors="replace"), nl=False)


@daemon.command()
@root_option
def run(root: str | None) -> None:
    """Run the daemon in the foreground."""
    command = daemon_command(find_root(root))
    os.execv(command[0], command)


@daemon.command("install-service")
@click.option(
    "--manager",
    type=click.Choice(["systemd", "launchd"]),
    default="launchd" if IS_MAC else "systemd",
    show_default=True,
)
@root_option
def install_service(manager: str, root: str | None) -> None:
    """Write a user service that starts the daemon at login, and print the file's path. Optional."""
    from proof_replay.installers.service import launchd_agent, systemd_unit

    service = (systemd_unit if manager == "systemd" else launchd_agent)(os.path.abspath(sys.argv[0]), find_root(root))
    replace_file(service.path, service.text)
    click.echo(service.path)
    click.echo(f"Next: {service.enable}", err=True)


def _in_words(found: DaemonStatus) -> str:
    state = f"degraded: {'; '.join(found.problems)}" if found.problems else f"watching {found.root}"
    return f"running: pid {found.pid}, socket {found.socket}, {state}"
