"""Use case: open a run, and freeze its baseline, policy and ignore rules."""

import secrets
from datetime import UTC, datetime

from proof_replay_server.app.runs.run import new_fact
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import Cycle, EventType, NewEvent, RunStarted
from proof_replay_server.model.limits import MAX_EVENT_BYTES, MIB
from proof_replay_server.model.purpose import Purpose
from proof_replay_server.model.trees import Tree, tree_of
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.ignore import read_rules


def start_run(ledger: Ledger, workspace: WorkspaceFiles, prompt: str) -> tuple[str, list[str]]:
    """The run's id, and any warnings about the config."""
    if not prompt.strip():
        raise BadInput("the prompt is empty: say what the task is")
    if len(prompt.encode()) > MAX_EVENT_BYTES:
        raise BadInput(f"the prompt is over {MAX_EVENT_BYTES // MIB} MiB")
    config, warnings = read_config(workspace.state.config)
    rules_blob, baseline = tree_under_new_rules(ledger, workspace, config)
    started = opening_event(ledger, prompt, config, rules_blob, baseline)
    ledger.events.append(started)
    return started.run_id, warnings


def tree_under_new_rules(ledger: Ledger, workspace: WorkspaceFiles, config: Config) -> tuple[str, Tree]:
    """The blob of the ignore rules as they are now, and the tree under them."""
    rules_blob = ledger.blobs.put_value(read_rules(workspace.root, config.exclude))
    matcher = ledger.matcher(rules_blob)
    workspace.tree.expect(matcher)
    return rules_blob, tree_of(workspace.tree.read(matcher))


def opening_event(
    ledger: Ledger,
    prompt: str,
    config: Config,
    rules_blob: str,
    baseline: Tree,
    cycle: Cycle | None = None,
    purpose: Purpose = Purpose.TASK,
) -> NewEvent:
    started = RunStarted(
        prompt=prompt,
        policy=config.proof_policy,
        source_extensions=config.source_extensions,
        baseline_blob=ledger.put_baseline(baseline),
        ignore_rules_blob=rules_blob,
        cycle=cycle,
        purpose=Purpose.CYCLE if cycle else purpose,
    )
    return opening_of(started)


def opening_of(started: RunStarted) -> NewEvent:
    run_id = f"run_{datetime.now(UTC):%Y%m%d%H%M%S}_{secrets.token_hex(3)}"
    return new_fact(run_id, EventType.RUN_STARTED, "running", started)
