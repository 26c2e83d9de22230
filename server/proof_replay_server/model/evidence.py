"""What one execution of a test runner showed. These types are stored in the ledger: add fields, never rename."""

from collections.abc import Iterable
from enum import StrEnum
from functools import reduce
from operator import or_

from msgspec import Struct

from proof_replay_server.model.trees import Delta

COMMAND_RUNNER = "command"
# The offset of a hit that means "the module was loaded".
MODULE_LOADED = -1
# The name of the one test in a test file that is a plain script.
WHOLE_SCRIPT = ("(whole file)",)
# The first words of the blind spot that the recorder reports on a Node that is too old.
OLD_NODE = "the recorder needs Node "
# The last words of the reason for an unfinished command, if its shell could not find or start a program.
NOT_RUNNABLE = "a program in it could not be run"


class TestId(Struct, frozen=True, order=True):
    """A named test; with no name, a test file as a whole; with no file, a command."""

    file: str
    name: tuple[str, ...] = ()

    @property
    def is_command(self) -> bool:
        return not self.file

    @property
    def is_named(self) -> bool:
        return bool(self.file and self.name)

    @property
    def title(self) -> str:
        return " > ".join(self.name)

    def __str__(self) -> str:
        if self.is_command:
            return f"`{self.title}`"
        return f'"{self.title}" ({self.file})' if self.name else self.file


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class TestResult(Struct, frozen=True, omit_defaults=True):
    test: TestId
    outcome: Outcome
    message: str = ""
    # Set where code failed to load or compile: the error with its stack.
    load_error: str = ""
    # The runner tried it again after a failure.
    retried: bool = False
    # It failed because it, or a hook of its, ran out of time.
    timed_out: bool = False
    # Its message shows a probe, in code that V8 quoted in an error.
    quotes_a_probe: bool = False


class Doubt(StrEnum):
    OVERLAP = "overlap"
    OUTSIDE_RUNNER = "outside-runner"
    UNREAD = "unread"
    WARM_UP = "warm-up"


class Hit(Struct, frozen=True, omit_defaults=True):
    """A probe that fired, other than under a failing test."""

    # In UTF-16 units of the source without its BOM, as all offsets are.
    offset: int
    test_files: tuple[str, ...]
    # The passing tests that were running. None were while a test file loaded or ran a suite's hook.
    tests: tuple[TestId, ...] = ()
    # Why it is not known whether a passing test caused it. Such a hit has no test files.
    doubt: Doubt | None = None


class Problem(StrEnum):
    """Why a loaded file could not be probed."""

    STALE_BUILD = "stale-build"
    NO_SOURCE_MAP = "no-source-map"
    PAGE_META = "page-meta"
    LINE_SEPARATORS = "line-separators"
    LOADED_FIRST = "loaded-first"
    LOADED_AS_DATA = "loaded-as-data"


class ProbedFile(Struct, frozen=True, omit_defaults=True):
    # None if the recorder set none, as opposed to finding no place for one.
    probes: tuple[int, ...] | None = None
    hits: tuple[Hit, ...] = ()
    # It ran as compiler output, read back through a source map.
    mapped: bool = False
    problem: Problem | None = None
    # False in the recordings of 0.5.0, whose probes were breakpoints.
    is_inline: bool = False
    # Why it ran without probes, and the cure.
    obstacle: str = ""
    # The run's one blind spot is a server that only handed this file to a browser.
    is_in_sight: bool = False


class TestRun(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    command: str
    argv: tuple[str, ...]
    cwd: str
    runner: str
    # The files as they were when the runner started.
    tree: Delta
    # Files that appeared while the command ran, and files that changed while the runner did.
    created: dict[str, str] = {}
    rewritten: dict[str, str] = {}
    # Files that the rest of the command changed after the runner had ended, as `| tee` may.
    written_after: dict[str, str] = {}
    results: tuple[TestResult, ...] = ()
    # Why the run did not finish. Empty if it did.
    unfinished: tuple[str, ...] = ()
    # A non-zero exit that no failed test accounts for.
    unexplained_exit: int = 0
    # Only files that differ from the baseline.
    probed: dict[str, ProbedFile] = {}
    loaded: frozenset[str] = frozenset()
    # For each test file with a failure: the files that its process loaded.
    loaded_with: dict[str, frozenset[str]] = {}
    # Files that were started as a program or as a test file, and that no module was seen to import.
    run_directly: frozenset[str] = frozenset()
    stale_builds: tuple[str, ...] = ()
    # Build output that was loaded and has no source map.
    unmapped: tuple[str, ...] = ()
    # Why JavaScript may have run where the recorder could not see it.
    blind_spots: tuple[str, ...] = ()
    # Set if a task runner may have skipped some tests, and printed their old output.
    cache_warning: str = ""
    warnings: tuple[str, ...] = ()
    # It ran on the old code in a scratch copy.
    is_challenge: bool = False
    # At command level: the words of the command and its scripts that named an installed program. None if unknown.
    programs: frozenset[str] | None = None
    # For each loaded file, the test files that loaded it: in hexadecimal, one bit for each of `test_files`.
    loaded_by: dict[str, str] = {}
    test_files: tuple[str, ...] = ()
    # A short hash of each environment variable that the runner was started with. Empty if that is unknown.
    environment: dict[str, str] = {}
    # Files that a server which was already running gave to a browser with other content.
    served_otherwise: tuple[str, ...] = ()
    # Loaded files whose functions may have run with no execution noted, as in a browser. None if that is unknown.
    uncounted: frozenset[str] | None = None

    @property
    def recording_id(self) -> str:
        return self.id.partition(".")[0]

    @property
    def is_pass(self) -> bool:
        """It is one pass of a runner in watch mode."""
        return not self.id.partition(".")[2].isdecimal()

    @property
    def is_command_level(self) -> bool:
        return self.runner == COMMAND_RUNNER

    def test_files_that_loaded(self, paths: Iterable[str]) -> set[str]:
        bits = reduce(or_, (int(self.loaded_by.get(path, "0"), 16) for path in paths), 0)
        return {file for position, file in enumerate(self.test_files) if bits >> position & 1}


class Execution(Struct, frozen=True):
    node_id: str
    kind: str
    label: str
    file: str
    line: int
    # 0 if it ran, and its calls were not counted.
    count: int
    test_files: tuple[str, ...]
    # Beside each test file, its calls under that one. 0 if that is not known.
    calls_by_file: tuple[int, ...] = ()
