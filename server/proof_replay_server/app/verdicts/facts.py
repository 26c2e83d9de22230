"""Gathers the facts that the verdict, the Stop gate, the marks and the report are computed from."""

import posixpath

from msgspec.structs import replace

from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.verdicts.broken_imports import broken_imports
from proof_replay_server.app.verdicts.commands import command_scopes, deciding_variables, shell_checks
from proof_replay_server.app.verdicts.doubted_tests import doubted_tests
from proof_replay_server.app.verdicts.failed_tests import failed_tests, globals_set_since
from proof_replay_server.app.verdicts.mechanical import mechanical_changes
from proof_replay_server.app.verdicts.reformatted import with_reformatted_versions
from proof_replay_server.app.verdicts.shortcuts import find_shortcuts
from proof_replay_server.app.verdicts.unrelated_tests import unrelated_tests
from proof_replay_server.changes.change_set import versions_of
from proof_replay_server.changes.changed_tests import ChangedTests
from proof_replay_server.changes.selection import dropped_scripts
from proof_replay_server.languages.registry import MANIFESTS
from proof_replay_server.model.events import EventType
from proof_replay_server.model.facts import Facts, RecordedException
from proof_replay_server.model.session_facts import SessionFacts
from proof_replay_server.model.trees import FileKind
from proof_replay_server.proof.assessment import Assessment
from proof_replay_server.proof.judgement import Judgement

_NO_SESSION = SessionFacts()


def judge(comparison: Comparison) -> Judgement:
    return Judgement(Assessment(gather_facts(comparison)), comparison.run.started.policy)


def gather_facts(comparison: Comparison, session: SessionFacts = _NO_SESSION) -> Facts:
    run, sources = comparison.run, comparison.sources
    runs, checks = [*comparison.surveys, *comparison.test_runs], tuple(shell_checks(comparison))
    trees = [comparison.delta, *(test_run.tree for test_run in runs), *(check.saw or {} for check in checks)]
    versions = {entry for delta in trees for entry in delta.items()}
    written = {path for test_run in comparison.test_runs for path in (*test_run.created, *test_run.rewritten)}
    paths = written.union((path for path, _ in versions), *(past.tree for past in comparison.challenges))
    bystanders = comparison.switched_bystanders
    kinds = {path: FileKind.SOURCE if path in bystanders else comparison.classifier.kind(path) for path in paths}
    sources.read_ahead(list(versions_of(comparison.changed(FileKind.SOURCE), run.baseline, comparison.now)))
    surfaces = {
        path: surface
        for path in (*comparison.changed(FileKind.SOURCE), *comparison.changed(FileKind.TEST))
        if (surface := sources.surface(path, comparison.delta[path]))
    }
    changed_tests = ChangedTests(comparison.reader({}), comparison.reader(comparison.delta))
    failed = failed_tests(comparison)
    statements, reformatted = with_reformatted_versions(comparison, trees)
    facts = Facts(
        run_id=run.id,
        prompt=run.started.prompt,
        purpose=run.purpose,
        now=comparison.delta,
        kinds=kinds,
        new_files=frozenset(path for path in kinds if path not in run.baseline),
        measured_files=frozenset(filter(comparison.classifier.is_measured, kinds)),
        manifests=frozenset(path for path in kinds if posixpath.basename(path) in MANIFESTS),
        cosmetic=frozenset(
            (path, digest)
            for path, digest in versions
            if digest
            and kinds[path] in (FileKind.SOURCE, FileKind.OTHER)
            and path in run.baseline
            and path not in comparison.switched_files
            and sources.is_same_code(path, run.baseline[path], digest)
        ),
        reformatted=reformatted,
        others_changes=comparison.others_changes,
        removed_scripts=frozenset(filter(comparison.is_removed_script, kinds.keys() - bystanders)),
        test_modules=frozenset(path for path, own in surfaces.items() if own.declares_tests),
        statements=statements,
        exports={path: own.exported_names for path, own in surfaces.items() if kinds[path] is FileKind.SOURCE},
        syntax_errors={path: line for path, own in surfaces.items() if (line := own.first_error_line)},
        test_runs=tuple(comparison.test_runs),
        surveys=tuple(comparison.surveys),
        measuring_runs=tuple(comparison.measuring_runs()),
        scopes=command_scopes(comparison, runs),
        unrelated_tests=unrelated_tests(comparison),
        shell_checks=checks,
        deciding_variables=deciding_variables(comparison) if failed else frozenset(),
        event_ids=comparison.event_ids,
        failed_tests=failed,
        broken_imports=tuple(broken_imports(comparison)),
        mechanical=mechanical_changes(run.baseline, comparison.now, comparison.classifier, sources),
        shortcuts=tuple(find_shortcuts(comparison, failed)),
        lost_baseline_tests=(
            *changed_tests.lost_tests(),
            *dropped_scripts(run.baseline, comparison.delta, sources.read_blob),
        ),
        new_tests=tuple(changed_tests.new_tests()),
        doubted_tests=tuple(doubted_tests(comparison, changed_tests, runs)),
        changed_expectations=(*changed_tests.changed_expectations(), *globals_set_since(comparison, {})),
        exceptions=tuple(given for _, given in run.all(EventType.EXCEPTION_RECORDED, RecordedException)),
        challenges=tuple(comparison.challenges),
        session=session,
    )
    return _without_others_changes(facts) if facts.others_changes else facts


def _without_others_changes(facts: Facts) -> Facts:
    others = facts.others_changes
    return replace(
        facts,
        statements=tuple(own for own in facts.statements if own.file not in others),
        syntax_errors={path: line for path, line in facts.syntax_errors.items() if path not in others},
        lost_baseline_tests=tuple(
            own for own in facts.lost_baseline_tests if not others.issuperset(own.causes or [own.test.file])
        ),
        new_tests=tuple(own for own in facts.new_tests if own.file not in others),
        doubted_tests=tuple(own for own in facts.doubted_tests if own.cause not in others),
        changed_expectations=tuple(own for own in facts.changed_expectations if own.file not in others),
        broken_imports=tuple(own for own in facts.broken_imports if own.target not in others),
        shortcuts=tuple(own for own in facts.shortcuts if own.file not in others),
    )
