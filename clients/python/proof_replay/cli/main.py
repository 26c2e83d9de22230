"""All commands. Every error becomes one line and exit code 1, since 2 means "not proven"."""

import os
import signal
import sys

import click

from proof_replay.cli import (
    agents,
    challenge,
    claims,
    coverage,
    daemon,
    demo,
    graph,
    history,
    replay,
    review,
    runs,
    servers,
    sessions,
    setup,
    status,
)
from proof_replay.cli.output import complain
from proof_replay.errors import ProofReplayError
from proof_replay_stubs.version import VERSION


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def cli() -> None:
    """Prove a JavaScript or TypeScript fix: start, test, edit, test, finish."""


for _command in (
    *(setup.init, setup.scan, runs.start, runs.test, status.status, runs.finish, challenge.challenge),
    *(review.report, review.verify, servers.serve, servers.lsp, servers.mcp),
    *(claims.diagnose, claims.change, claims.event, replay.replay, coverage.coverage, daemon.daemon, demo.demo),
    *(*agents.groups, agents.doctor, agents.hook, sessions.sessions, sessions.session, graph.graph),
    *(history.export, history.import_, history.gc, setup.completion),
):
    cli.add_command(_command)


def run() -> None:
    try:
        sys.exit(cli.main(prog_name="proof-replay", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        complain(f"{error.format_message()} See --help. [usage]")
    except click.Abort:
        complain("interrupted")
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGINT)
    except ProofReplayError as error:
        complain(f"{error} [{error.slug}]")
    except UnicodeEncodeError as error:
        complain(f"{error.object[:60]!a} is not valid text in {error.encoding} [bad-input]")
    except OSError as error:
        complain(f"{error} [storage-failed]")
    sys.exit(1)
