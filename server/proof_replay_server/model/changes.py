"""What changed between the baseline and now."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from proof_replay_server.model.components import ComponentOutline
from proof_replay_server.model.evidence import TestId

# Start and end (exclusive), in UTF-16 units of the source without its BOM.
Span = tuple[int, int]
# The fingerprints of a test's parts. A test has kept its code if every old part is still there.
TestCode = frozenset[str]


class StatementKind(StrEnum):
    STATEMENT = "statement"
    ARROW_BODY = "arrow-body"
    ARM = "arm"
    DEFAULT = "default"
    OPERAND = "operand"
    FUNCTION = "function"
    DELETION = "deletion"
    FILE = "file"
    # In a component's template.
    BRANCH = "branch"
    EXPRESSION = "expression"
    HANDLER = "handler"
    MARKUP = "markup"

    @property
    def is_part_of_a_line(self) -> bool:
        in_markup = self in (StatementKind.EXPRESSION, StatementKind.HANDLER)
        return in_markup or self in (StatementKind.OPERAND, StatementKind.DEFAULT, StatementKind.ARM)


class Detection(Struct, frozen=True, kw_only=True):
    """How probes can show that some code has run."""

    # A hit in any of these shows that it ran.
    spans: tuple[Span, ...] = ()
    # A probe in any of these is hit whenever it runs.
    entry: tuple[Span, ...] = ()
    # The rest is for when it has no probe. The witness is other code, which cannot have run unless this did.
    witness: "Detection | None" = None
    # The reverse holds too: whenever this code runs, so does the witness.
    runs_with_witness: bool = False
    runs_with_module: bool = False
    # Why compiled code may have no probe for it, and the cure, if those are not the usual ones.
    if_unlocated: str = ""

    def choices(self) -> Iterator[tuple[Span, ...]]:
        """Lists of spans, the best first. Probes go in the first that has a place for one."""
        yield from filter(None, dict.fromkeys((self.entry, self.spans)))
        if self.witness:
            yield from self.witness.choices()


class Swallowing(Struct, frozen=True, kw_only=True):
    """The code around a statement whose errors a `catch` would swallow."""

    # What runs next, unless the statement throws.
    sequel: Detection
    handler: Detection


class ChangedStatement(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    # From 1, in UTF-16 units.
    column: int = 1
    # Just past its last token. Both are 0 if it has no text of its own.
    end_line: int = 0
    end_column: int = 0
    text: str
    kind: StatementKind
    detection: Detection = Detection()
    # For an operand, or a default value with no call: that of the statement or function around it.
    holder: Detection | None = None
    # Such an operand that is only a literal or a name.
    is_trivial: bool = False
    # Why no test run could measure it.
    unmeasurable: str = ""
    swallowing: Swallowing | None = None
    # That of its file, if it is in a component.
    outline: ComponentOutline | None = None
    # The same statement in versions of its file that differ only in formatting, by their content hash.
    reformatted: "dict[str, ChangedStatement]" = {}


def unmeasurable_file(path: str, reason: str) -> ChangedStatement:
    return ChangedStatement(file=path, line=1, text="(whole file)", kind=StatementKind.FILE, unmeasurable=reason)


class Breakage(StrEnum):
    IMPORTED = "imports"
    # By a package.json, a page or a worker's URL.
    NAMED = "names"
    # The importer itself has moved. Then the target is its old path, and the name is the specifier.
    LEFT_BEHIND = "left behind"


class BrokenImport(Struct, frozen=True, order=True):
    """An import that worked on the baseline, and whose file or name the change has removed."""

    file: str
    line: int
    # The file that it names.
    target: str
    # Empty if the whole file is gone.
    name: str = ""
    how: Breakage = Breakage.IMPORTED

    def __str__(self) -> str:
        if self.how is Breakage.LEFT_BEHIND:
            return f"{self.file}:{self.line} still imports `{self.name}`, a path that worked only from {self.target}"
        gone = f"`{self.name}`, which {self.target} no longer exports" if self.name else f"the deleted {self.target}"
        return f"{self.file}:{self.line} still {self.how} {gone}"


class ChangedExpectation(Struct, frozen=True, kw_only=True):
    """What a test of the baseline compares against, as it was and as it is. The fields mirror proof.proto."""

    file: str
    line: int
    # Empty for a fixture, which any test may read.
    test: str = ""
    old: str
    new: str


class Loss(StrEnum):
    DELETED = "deleted"
    SKIPPED = "skipped"
    HIDDEN = "hidden by .only"
    HOLLOWED = "hollowed out"
    # A test run that should have had it did not.
    LEFT_OUT = "left out"
    # No such test run has taken place yet.
    UNSEEN = "not seen to run"


class LostTest(Struct, frozen=True, order=True):
    test: TestId
    loss: Loss
    why: str = ""
    # The files, other than its own, whose edit may have caused this.
    causes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.test} was {self.loss}" + (f" ({self.why})" if self.why else "")


class Suspicion(StrEnum):
    """Why a test of the baseline may no longer run. Each value is a template for a message."""

    SCRIPT = "the `test` script in {cause} has changed"
    CONFIG = "the choice of tests in {cause} has changed"
    MOVED = "it has moved to {file}"
    DECLARATION = "the way that it is declared has changed"
    CODE = "the code around it has changed"


class DoubtedTest(Struct, frozen=True, kw_only=True):
    # As the baseline declares it.
    test: TestId
    file_now: str
    suspicion: Suspicion
    # The file whose edit raises the doubt.
    cause: str
    # The ids of the test runs in which it passed or failed.
    ran_in: frozenset[str]


class Lack(StrEnum):
    # A program or package that has been installed since.
    INSTALLATION = "installation"
    # A file that the command runs, and that has been written since.
    SCRIPT = "script"
    UNKNOWN = "unknown"


class FalseStart(Struct, frozen=True):
    """A failure that came from how the command was set up, and not from the project's code."""

    lack: Lack
    name: str = ""


class Blame(Struct, frozen=True, kw_only=True):
    """What the error of a failed test points at."""

    # Such as that of a function which is not defined.
    names: frozenset[str] = frozenset()
    # The files that it may be looking for, each with a leading slash and no extension.
    modules: tuple[str, ...] = ()
    # Without the source that it quotes.
    load_error: str = ""
    missing_package: str = ""
    is_about_a_snapshot: bool = False
    is_compile_error: bool = False


class FailedTest(Struct, frozen=True, kw_only=True):
    """What became of a test that failed at some time during the run."""

    # By test run id, for each test run that has a result for it.
    code_in: dict[str, TestCode]
    code_now: TestCode
    # None if the baseline had no such test.
    code_at_baseline: TestCode | None
    # What it is called now, if it was renamed or moved.
    successor: TestId | None = None
    loss: Loss | None = None
    # It went with the code that it called, or was a new test file that never loaded.
    retired: bool = False
    has_snapshot: bool = False
    # For a command: the runs in which it failed before it loaded any of the test files that it loads otherwise.
    reached_no_test_file: frozenset[str] = frozenset()
    # These two are by test run id.
    false_starts: dict[str, FalseStart] = {}
    blames: dict[str, Blame] = {}
    # By test run id too: the variables and globals that set-up files have come to set since that failure.
    set_since: dict[str, tuple[ChangedExpectation, ...]] = {}
    # Its name is computed, so it is not spelled out anywhere in the file.
    is_computed: bool = False
    # Where it is declared now. None if it is not found.
    line: int | None = None
