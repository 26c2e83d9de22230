"""Opening and closing the prompt cycles of a session."""

from contextlib import suppress

from msgspec.structs import replace

from proof_replay_server.app.hooks.carried_runs import carried_from
from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.hooks.own_changes import may_write, net_edits, record_missed_writes
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.delivery import store_delivery
from proof_replay_server.app.runs.others_changes import MOST_OF_OTHERS
from proof_replay_server.app.runs.run import load_run
from proof_replay_server.app.runs.start_run import opening_event, opening_of, tree_under_new_rules
from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadConfig, LedgerDamaged
from proof_replay_server.model.events import CarriedTestRun, Cycle, EventType, NewEvent
from proof_replay_server.model.session_events import CycleClosed, CycleOpened
from proof_replay_server.model.trees import Tree, apply_delta, delta_between, tree_of
from proof_replay_server.workspace.config_file import read_config, read_stop_policy
from proof_replay_server.workspace.shell_plans import ShellPlan

_MOST_CARRIED = 50


def open_cycle(journal: Journal, prompt: str) -> None:
    journal.flush()
    ledger, workspace, session = journal.ledger, journal.workspace, journal.session
    config, problem = Config(), ""
    try:
        config = read_config(workspace.state.config)[0]
        config = replace(config, stop_policy=read_stop_policy(workspace.root, config))
    except BadConfig as error:
        problem = str(error)
    rules_blob, now = tree_under_new_rules(ledger, workspace, config)
    baseline, carried = _handed_on(journal, now)
    cycle = Cycle(
        session_id=session.id,
        stop_policy=config.stop_policy,
        token_monitoring=config.token_monitoring,
        contracts=config.workflow_contracts,
        carried=carried,
        config_problem=problem,
        inherited_edits=tuple(session.edits),
    )
    _open(journal, opening_event(ledger, prompt, config, rules_blob, baseline, cycle))


def follow_checkout(journal: Journal) -> None:
    """After a branch switch, goes on with the same prompt and settings in a cycle whose baseline has the new files.

    Otherwise each later hook and verdict would parse thousands of changes, only to leave them out as not the session's.
    """
    session, cycle = journal.session, journal.cycle
    # What a running call has written so far is not yet known to be its own.
    if any(may_write(call.use) for call in session.running.values()):
        return
    if len(delta_between(journal.baseline_of(cycle), journal.tree()).keys() - session.edits.keys()) > MOST_OF_OTHERS:
        # If this hook is answered late, the command's runner needs the old plan to be recorded at all.
        interrupt_cycle(journal, "many files were changed from outside, as by a branch switch", keeps_plan=True)
        journal.flush()
        baseline, carried = _handed_on(journal, tree_of(journal.snapshot()))
        settings = replace(cycle.settings, carried=carried, inherited_edits=tuple(session.edits))
        started = replace(cycle.started, baseline_blob=journal.ledger.put_baseline(baseline), cycle=settings)
        _open(journal, opening_of(started))


def _handed_on(journal: Journal, now: Tree) -> tuple[Tree, tuple[CarriedTestRun, ...]]:
    """The next cycle's baseline, and the test runs that it keeps."""
    session = journal.session
    if not session.cycle:
        return now, ()
    # The baseline advances only at an allowed stop, so that an interrupt hides no edit.
    earlier = journal.baseline_of(session.cycle)
    baseline = apply_delta(now, {path: earlier.get(path) for path in session.edits})
    with suppress(LedgerDamaged):
        blobs = load_run(journal.ledger, session.cycle.run_id).test_run_blobs()[-_MOST_CARRIED:]
        return baseline, carried_from(journal, session.cycle, blobs, baseline)
    return baseline, ()


def _open(journal: Journal, opening: NewEvent) -> None:
    journal.add(EventType.CYCLE_OPENED, "active", CycleOpened(run_id=opening.run_id))
    journal.flush(opening)


def close_cycle(
    journal: Journal, comparison: Comparison | None, summary: str, *, is_settled: bool, keeps_plan: bool = False
) -> None:
    edits = net_edits(journal.session, comparison.now) if comparison else []
    blob = store_delivery(journal.ledger, comparison, edits)
    closed = CycleClosed(summary=summary, is_settled=is_settled, delivery_blob=blob)
    journal.add(EventType.CYCLE_CLOSED, "completed" if is_settled else "observed", closed)
    # A subagent's command may go on into the next cycle, and start its runner only then.
    if (started := journal.session.started) and not (keeps_plan or journal.session.running):
        ShellPlan(journal.workspace.state.shell_plans, started.external_session_id).withdraw()


def interrupt_cycle(journal: Journal, why: str, *, keeps_plan: bool = False) -> None:
    """Closes the open cycle, if there is one, with no stop."""
    journal.flush()
    if journal.session.open_cycle:
        comparison = None
        with suppress(LedgerDamaged):
            comparison = own_comparison(journal)
        close_cycle(journal, comparison, why, is_settled=False, keeps_plan=keeps_plan)


def own_comparison(journal: Journal) -> Comparison | None:
    """With the files as the disk has them. None if the session has edited nothing since its last allowed stop."""
    journal.finish_audits()
    record_missed_writes(journal)
    if not journal.session.edits:
        return None
    run = load_run(journal.ledger, journal.cycle.run_id)
    return Comparison(journal.ledger, journal.workspace, run, tree_of(journal.snapshot()))
