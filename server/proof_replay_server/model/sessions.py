"""A session as clients see it. The fields mirror sessions.proto, which explains them."""

from msgspec import Struct

PROJECTION_VERSION = 1
IMPORTED_PROVIDER = "imported"


class Tokens(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    total_tokens: int = 0


class TokenAlert(Struct, kw_only=True):
    event_id: str
    kind: str
    tokens: int
    threshold: int
    raised_at: str


class Prompt(Struct, kw_only=True):
    id: str
    parent_prompt_id: str | None = None
    agent_run_id: str
    kind: str
    text: str
    started_at: str
    stopped_at: str | None = None
    status: str = "active"
    delivered_node_ids: list[str] = []


class Workflow(Struct, kw_only=True):
    id: str
    kind: str
    name: str
    status: str = "active"
    started_at: str
    stopped_at: str | None = None
    expected_skills: list[str] = []
    observed_skills: list[str] = []
    missing_skills: list[str] = []
    expected_hooks: list[str] = []
    observed_hooks: list[str] = []
    missing_hooks: list[str] = []
    token_usage: int = 0


class AgentRun(Struct, kw_only=True):
    id: str
    external_agent_id: str | None = None
    parent_agent_run_id: str | None = None
    parent_prompt_id: str
    agent_type: str
    model: str | None = None
    description: str
    started_at: str
    stopped_at: str | None = None
    status: str = "active"
    token_usage: int = 0
    reconstructed: bool = False
    is_request_guessed: bool = False


class SkillUse(Struct, kw_only=True):
    skill: str
    agent_run_id: str
    invoked_at: str
    status: str
    evidence_event_id: str


class HookUse(Struct, kw_only=True):
    id: str
    hook: str
    agent_run_id: str
    invoked_at: str
    status: str = "observed"
    evidence_event_id: str


class Interaction(Struct, kw_only=True):
    id: str
    node_id: str
    event_id: str
    prompt_id: str
    agent_run_id: str
    operation: str
    role: str
    confidence: str = "observed"
    reason: str
    observed_at: str
    tokens: int = 0
    token_attribution: str = "unallocated"


class StepTests(Struct):
    passed: int
    failed: int
    skipped: int
    failed_names: list[str]


class Step(Struct, kw_only=True):
    seq: int
    agent_run_id: str
    kind: str
    status: str
    text: str
    started_at: str
    files: list[str] = []
    event_seqs: list[int] = []
    workflow_id: str = ""
    exit_code: int | None = None
    tests: StepTests | None = None
    reverted_files: list[str] = []
    restored_files: list[str] = []
    workspace: str = ""


class EarlierAgent(Struct, kw_only=True):
    run_id: str
    agent_run_id: str
    description: str
    steps: int


class DeliveredNode(Struct, kw_only=True):
    id: str
    kind: str
    name: str
    line: int
    change: str
    is_verified: bool


class DeliveredFile(Struct, kw_only=True):
    path: str
    change: str
    old_path: str
    nodes: list[DeliveredNode]
    agent_run_ids: list[str]
    is_verified: bool


class DeliverySnapshot(Struct, kw_only=True):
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
    token_usage: int = 0
    allocated_tokens: int = 0
    unallocated_tokens: int = 0
    compliance: list[Workflow] = []
    files: list[DeliveredFile] = []


class Baseline(Struct):
    captured_at: str
    working_tree_hash: str


class PromptCycle(Struct, kw_only=True):
    id: str
    run_id: str
    ordinal: int
    parent_cycle_id: str | None
    prompt: str
    started_at: str
    stopped_at: str | None = None
    status: str = "active"
    standing: str | None = None
    baseline: Baseline
    tokens: Tokens
    prompts: list[Prompt] = []
    workflows: list[Workflow] = []
    agents: list[AgentRun] = []
    skills: list[SkillUse] = []
    hooks: list[HookUse] = []
    interactions: list[Interaction] = []
    delivery: DeliverySnapshot | None = None
    steps: list[Step] = []
    earlier_agents: list[EarlierAgent] = []


class Session(Struct, kw_only=True):
    schema_version: int = PROJECTION_VERSION
    id: str
    provider: str = "manual"
    external_session_id: str | None = None
    repository_root: str
    started_at: str
    ended_at: str | None = None
    status: str = "active"
    tokens: Tokens
    alerts: list[TokenAlert] = []
    cycles: list[PromptCycle] = []


class RunSummary(Struct, kw_only=True):
    run_id: str
    session_id: str
    provider: str
    prompt: str
    started_at: str
    seq: int
    is_open: bool
    standing: str
    closed_seq: int
    session_title: str
    external_session_id: str = ""
    ordinal: int = 1
    is_interrupted: bool = False
    unsettled_files: int = 0


class TokenAlarm(Struct):
    alert: TokenAlert
    count: int
    run: RunSummary
