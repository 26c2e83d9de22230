"""A session as plain data. proto/proof_replay/v1/sessions.proto explains each field."""

from dataclasses import dataclass, field


@dataclass
class Tokens:
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int
    cache_read_input_tokens: int
    total_tokens: int


@dataclass
class TokenAlert:
    event_id: str
    kind: str
    tokens: int
    threshold: int
    raised_at: str


@dataclass
class Baseline:
    captured_at: str
    working_tree_hash: str


@dataclass
class Prompt:
    id: str
    parent_prompt_id: str | None
    agent_run_id: str
    kind: str
    text: str
    started_at: str
    stopped_at: str | None
    status: str
    delivered_node_ids: list[str]


@dataclass
class Workflow:
    id: str
    kind: str
    name: str
    status: str
    started_at: str
    stopped_at: str | None
    expected_skills: list[str]
    observed_skills: list[str]
    missing_skills: list[str]
    expected_hooks: list[str]
    observed_hooks: list[str]
    missing_hooks: list[str]
    token_usage: int = 0


@dataclass
class AgentRun:
    id: str
    external_agent_id: str | None
    parent_agent_run_id: str | None
    parent_prompt_id: str
    agent_type: str
    model: str | None
    description: str
    started_at: str
    stopped_at: str | None
    status: str
    token_usage: int
    reconstructed: bool
    is_request_guessed: bool = False


@dataclass
class SkillUse:
    skill: str
    agent_run_id: str
    invoked_at: str
    status: str
    evidence_event_id: str


@dataclass
class HookUse:
    id: str
    hook: str
    agent_run_id: str
    invoked_at: str
    status: str
    evidence_event_id: str


@dataclass
class Interaction:
    id: str
    node_id: str
    event_id: str
    prompt_id: str
    agent_run_id: str
    operation: str
    role: str
    confidence: str
    reason: str
    observed_at: str
    tokens: int
    token_attribution: str


@dataclass
class StepTests:
    passed: int
    failed: int
    skipped: int
    failed_names: list[str]


@dataclass
class Step:
    seq: int
    agent_run_id: str
    kind: str
    status: str
    text: str
    started_at: str
    files: list[str]
    event_seqs: list[int]
    workflow_id: str
    exit_code: int | None
    tests: StepTests | None
    reverted_files: list[str]
    restored_files: list[str]
    workspace: str


@dataclass
class EarlierAgent:
    run_id: str
    agent_run_id: str
    description: str
    steps: int


@dataclass
class DeliveredNode:
    id: str
    kind: str
    name: str
    line: int
    change: str
    is_verified: bool


@dataclass
class DeliveredFile:
    path: str
    change: str
    old_path: str
    nodes: list[DeliveredNode]
    agent_run_ids: list[str]
    is_verified: bool


@dataclass
class DeliverySnapshot:
    captured_at: str
    diff: str
    touched_node_ids: list[str]
    executed_node_ids: list[str]
    changed_node_ids: list[str]
    delivered_node_ids: list[str]
    verified_node_ids: list[str]
    reference_node_ids: list[str]
    reverted_node_ids: list[str]
    unrelated_touched_node_ids: list[str]
    token_usage: int
    allocated_tokens: int
    unallocated_tokens: int
    compliance: list[Workflow]
    files: list[DeliveredFile] = field(default_factory=list)


@dataclass
class PromptCycle:
    id: str
    run_id: str
    ordinal: int
    parent_cycle_id: str | None
    prompt: str
    started_at: str
    stopped_at: str | None
    status: str
    standing: str | None
    baseline: Baseline
    tokens: Tokens
    prompts: list[Prompt]
    workflows: list[Workflow]
    agents: list[AgentRun]
    skills: list[SkillUse]
    hooks: list[HookUse]
    interactions: list[Interaction]
    delivery: DeliverySnapshot | None
    steps: list[Step] = field(default_factory=list)
    earlier_agents: list[EarlierAgent] = field(default_factory=list)


@dataclass
class Session:
    schema_version: int
    id: str
    provider: str
    external_session_id: str | None
    repository_root: str
    started_at: str
    ended_at: str | None
    status: str
    tokens: Tokens
    alerts: list[TokenAlert]
    cycles: list[PromptCycle]
