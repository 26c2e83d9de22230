"""The schema of `.proof-replay/config.json`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

SCRIPT_EXTENSIONS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
DEFAULT_LEDGER_MEGABYTES = 1000
DEFAULT_EXCLUDE = (
    ".git",
    ".proof-replay",
    "node_modules",
    "dist",
    "build",
    "coverage",
    ".next",
    ".worktrees",
    ".wrangler",
    ".turbo",
    ".cache",
    "test-results",
    "playwright-report",
)


class Policy(Struct, frozen=True, rename="camel"):
    require_reproduction: bool = True
    require_change: bool = True
    require_executed_changed_node: bool = True
    require_executed_operands: bool = True
    require_passing_verification: bool = True
    require_tests_intact: bool = True
    require_mutants_caught: bool = False
    require_no_shortcuts: bool = False
    min_changed_coverage: Annotated[float, Meta(ge=0, le=1)] = 1.0


class ProveIt(Struct, frozen=True, rename="camel"):
    """The keys that `.prove-it.json` has too."""

    require_proof: bool = True
    checks: tuple[str, ...] = ()
    code_globs: tuple[str, ...] = ()
    test_globs: tuple[str, ...] = ()
    ignore_globs: tuple[str, ...] = ()


class StopPolicy(ProveIt, frozen=True):
    require_check: bool = True
    require_passing_checks: bool = True
    require_executed_changes: bool = True
    require_tests_intact: bool = True
    require_true_proof: bool = True


class TokenMonitoring(Struct, frozen=True, rename="camel"):
    session_warning_tokens: Annotated[int, Meta(ge=0)] = 200_000
    turn_spike_tokens: Annotated[int, Meta(ge=0)] = 50_000


class WorkflowContract(Struct, frozen=True, rename="camel"):
    id: str = ""
    name: str = ""
    prompt_includes: tuple[str, ...] = ()
    required_skills: tuple[str, ...] = ()
    required_hooks: tuple[str, ...] = ()


class Config(Struct, frozen=True, rename="camel"):
    schema_version: Literal[1] = 1
    source_extensions: tuple[Annotated[str, Meta(pattern=r"^\.")], ...] = SCRIPT_EXTENSIONS
    exclude: tuple[str, ...] = DEFAULT_EXCLUDE
    proof_policy: Policy = Policy()
    stop_policy: StopPolicy = StopPolicy()
    token_monitoring: TokenMonitoring = TokenMonitoring()
    workflow_contracts: tuple[WorkflowContract, ...] = ()
    # 0 is no limit. None is the default in a new workspace, and no limit in one of version 0.5.0.
    max_ledger_megabytes: Annotated[float, Meta(ge=0, le=10**9)] | None = None
