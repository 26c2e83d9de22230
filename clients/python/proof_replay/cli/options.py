"""Options that many commands share."""

import click

from proof_replay.calling_agent import calling_cycle

root_option = click.option("--root", metavar="PATH", help="The workspace. Default: the nearest one upward.")
run_option = click.option(
    "--run",
    "run_id",
    metavar="ID",
    envvar="PROOF_REPLAY_RUN",
    default=calling_cycle,
    help="Default: $PROOF_REPLAY_RUN, then the calling agent's cycle, then the newest open run.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
node_option = click.option("--node", "node_ids", metavar="NODE", multiple=True, help="A graph node that this is about.")
