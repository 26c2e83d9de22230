"""What a cycle comes to once it has closed: the roles of its nodes, and how it met its workflow contracts."""

from proof_replay_server.model.config import WorkflowContract
from proof_replay_server.model.events import Event
from proof_replay_server.model.session_events import Delivery
from proof_replay_server.model.sessions import DeliverySnapshot, PromptCycle, Workflow
from proof_replay_server.sessions.delivered import delivered_files
from proof_replay_server.sessions.reverts import mark_undelivered


def contract_workflows(contracts: tuple[WorkflowContract, ...], cycle: PromptCycle) -> list[Workflow]:
    return [
        Workflow(
            id=contract.id or f"contract-{number}",
            kind="contract",
            name=contract.name or contract.id,
            started_at=cycle.started_at,
            expected_skills=list(contract.required_skills),
            expected_hooks=list(contract.required_hooks),
        )
        for number, contract in enumerate(contracts, 1)
        if all(term.casefold() in cycle.prompt.casefold() for term in contract.prompt_includes)
    ]


def settle(cycle: PromptCycle, delivery: Delivery, closing: Event) -> None:
    def nodes(*operations: str) -> list[str]:
        return list(dict.fromkeys(entry.node_id for entry in cycle.interactions if entry.operation in operations))

    touched, changed = nodes("read", "search", "reference"), nodes("edit")
    time, delivered = closing.timestamp, set(delivery.delivered)
    # What a subagent edits after the cycle has closed is delivered by a later one.
    edited_in_time = {e.node_id for e in cycle.interactions if e.operation == "edit" and e.observed_at <= time}
    reverted = [node for node in changed if node in edited_in_time and node not in delivered]
    on_the_path = {*delivered, *delivery.references, *changed}
    unrelated = [node for node in touched if node not in on_the_path]
    # Later entries win.
    roles = {
        **dict.fromkeys(unrelated, "unrelated-touch"),
        **dict.fromkeys(delivery.references, "delivery-reference"),
        **dict.fromkeys(reverted, "reverted"),
        **dict.fromkeys(delivery.delivered, "delivered"),
        **dict.fromkeys(delivery.verified, "verified"),
    }
    for entry in cycle.interactions:
        entry.role = roles.get(entry.node_id, entry.role)
    for prompt in cycle.prompts:
        own = (e.node_id for e in cycle.interactions if e.operation == "edit" and e.prompt_id == prompt.id)
        prompt.delivered_node_ids = [node for node in dict.fromkeys(own) if node in delivered]
    contracts = [workflow for workflow in cycle.workflows if workflow.kind == "contract"]
    for workflow in contracts:
        _judge_contract(workflow, cycle, time)
    edits = [step for step in cycle.steps if step.kind == "edit" and not step.workspace and step.seq < closing.seq]
    mark_undelivered(edits, delivery)
    allocated = sum(entry.tokens for entry in cycle.interactions)
    cycle.delivery = DeliverySnapshot(
        captured_at=time,
        diff=delivery.diff,
        touched_node_ids=touched,
        executed_node_ids=nodes("execute"),
        changed_node_ids=changed,
        delivered_node_ids=list(delivery.delivered),
        verified_node_ids=list(delivery.verified),
        reference_node_ids=list(delivery.references),
        reverted_node_ids=reverted,
        unrelated_touched_node_ids=unrelated,
        token_usage=cycle.tokens.total_tokens,
        allocated_tokens=allocated,
        unallocated_tokens=cycle.tokens.total_tokens - allocated,
        compliance=contracts,
        files=delivered_files(delivery, edits),
    )


def _judge_contract(workflow: Workflow, cycle: PromptCycle, time: str) -> None:
    skills = [use.skill for use in cycle.skills if use.status != "failed"]
    hooks = [use.hook for use in cycle.hooks]
    # A plugin's skill is called `plugin:name`, and `PreToolUse:Edit` is a `PreToolUse` too.
    seen_skills = {*skills, *(skill.rpartition(":")[2] for skill in skills)}
    seen_hooks = {*hooks, *(hook.partition(":")[0] for hook in hooks)}
    workflow.observed_skills, workflow.observed_hooks = list(dict.fromkeys(skills)), list(dict.fromkeys(hooks))
    workflow.missing_skills = [skill for skill in workflow.expected_skills if skill not in seen_skills]
    workflow.missing_hooks = [hook for hook in workflow.expected_hooks if hook not in seen_hooks]
    workflow.status = "missed" if workflow.missing_skills or workflow.missing_hooks else "completed"
    workflow.stopped_at = time
