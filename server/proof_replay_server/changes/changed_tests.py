"""What became of the tests of an earlier tree: kept, renamed, changed, hollowed out, skipped, hidden or deleted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from proof_replay_server.changes.code_of_tests import CodeReader
from proof_replay_server.changes.expectations import Compared, compare_assertions
from proof_replay_server.changes.fixtures import changed_in_fixture
from proof_replay_server.changes.foreign_tests import holds_tests, loss_in
from proof_replay_server.changes.stand_ins import replaced_imports
from proof_replay_server.languages.interface import DeclaredTest, ParsedFile
from proof_replay_server.model.assertions import Assertion
from proof_replay_server.model.changes import ChangedExpectation, Loss, LostTest
from proof_replay_server.model.evidence import TestId
from proof_replay_server.model.trees import delta_between

_TEST_FILE_NAME = re.compile(r"\.(test|spec)\.\w+$")


class Fate(NamedTuple):
    loss: Loss | None = None
    successor: TestId | None = None
    # It was removed together with the code that it called, or other tests have taken over its assertions.
    retired: bool = False


class Survivor(NamedTuple):
    """A test that the earlier tree declared as running, and that still is."""

    before: DeclaredTest
    now: DeclaredTest


class ChangedTests:
    def __init__(self, before: CodeReader, now: CodeReader) -> None:
        self._before = before
        self._now = now
        self._differing = list(delta_between(before.tree, now.tree))

    def lost_tests(self) -> list[LostTest]:
        lost = []
        for file in self._test_files(self._before):
            lost += [
                LostTest(id_of(test), loss) for test in file.tests if not test.loss and (loss := self._fate(test).loss)
            ]
            if not file.tests and _TEST_FILE_NAME.search(file.path) and (loss := self.fate(TestId(file.path)).loss):
                lost.append(LostTest(TestId(file.path), loss))
        lost += (LostTest(test, Loss.HOLLOWED, found.hollowing) for test, found in self._compared if found.hollowing)
        return list(dict.fromkeys([*lost, *self._lost_in_other_languages()]))

    def changed_expectations(self) -> list[ChangedExpectation]:
        found = [changed for _, compared in self._compared if not compared.hollowing for changed in compared.changed]
        for path in self._unparsed_test_files:
            if path in self._before.tree and not self._now.is_same_code(path, self._before):
                old, new = self._before.content(path), self._now.content(path)
                is_moved = path not in self._now.tree and self._before.tree[path] in self._now.tree.values()
                if not is_moved and not (self._before.is_code(path) and holds_tests(path, old or b"")):
                    found += changed_in_fixture(path, old, new)
        return list(dict.fromkeys(found))

    def fate(self, test: TestId) -> Fate:
        """For a test as a runner named it."""
        if declarations := self._before.declarations_of(test):
            fates = [self._fate(declared) for declared in declarations if not declared.loss] or [Fate()]
            return next((fate for fate in fates if fate.loss), fates[0])
        if test.file in self._now.tree:
            return Fate()
        digest = self._before.tree.get(test.file)
        moved = next((path for path in self._differing if self._now.tree.get(path) == digest), None)
        return Fate(successor=TestId(moved, test.name)) if moved and digest else Fate(Loss.DELETED)

    def new_tests(self) -> list[TestId]:
        return list(map(id_of, self._newcomers))

    @cached_property
    def survivors(self) -> list[Survivor]:
        """Of the files that have changed."""
        found = []
        for test in (test for file in self._test_files(self._before) for test in file.tests if not test.loss):
            running = [other for other in _namesakes(self._now, test) if not other.loss]
            twins = [other for other in _namesakes(self._before, test) if not other.loss]
            # Of tests with one name, an unchanged one is itself, and the others keep their order.
            same = (other for other in running if len(running) > 1 and other.body_hash() == test.body_hash())
            now = next(same, None) or next(iter(running[twins.index(test) :]), None)
            now = now if _namesakes(self._now, test) else self._successor(test)
            if now and not now.loss:
                found.append(Survivor(test, now))
        return found

    @cached_property
    def _compared(self) -> list[tuple[TestId, Compared]]:
        edited = ((before, now) for before, now in self.survivors if not before.has_same_assertions_as(now))
        versions = [(id_of(now), before.assertions(), now.assertions()) for before, now in edited]
        for file in self._test_files(self._before):
            if now := self._now.parsed(file.path):
                versions.append((TestId(file.path), file.shared_assertions(), now.shared_assertions()))
        found = [
            (test, compare_assertions(test, old, new, self._is_still_asserted, self._removed_names))
            for test, old, new in versions
            if old != new
        ]
        hollowed = {test for test, compared in found if compared.hollowing}
        for file in self._test_files(self._before):
            replaced = replaced_imports(self._before, self._now, file.path, lambda name: name in self._removed_names)
            found += ((test, compared) for test, compared in replaced if test not in hollowed)
        return found

    def _is_still_asserted(self, assertion: Assertion) -> bool:
        """It has moved to another test, or its values have become a row of a table or the arguments of a helper."""
        had, has = self._assertion_counts
        if has[assertion.code] >= max(1, had[assertion.code]):
            return True
        return len(assertion.literals) > 1 and any(assertion.literals <= words for words in self._words_of_new_checks)

    @cached_property
    def _words_of_new_checks(self) -> list[set[str]]:
        """Of each new or edited test that has a sound new assertion with no values of its own, or may use one."""
        had, _ = self._assertion_counts

        def is_generic(own: Assertion) -> bool:
            return not (own.is_data or own.weaknesses or had[own.code]) and (own.is_broad or len(own.literals) < 2)

        has_helper = any(is_generic(own) for file in self._test_files(self._now) for own in file.shared_assertions())
        edited = (now for before, now in self.survivors if not before.has_same_assertions_as(now))
        return [
            test.words()
            for test in (*self._newcomers, *edited)
            if not (test.loss or any(own.weaknesses for own in test.assertions()))
            and (has_helper or any(map(is_generic, test.assertions())))
        ]

    @cached_property
    def _assertion_counts(self) -> tuple[Counter[str], Counter[str]]:
        return self._assertions_in(self._before), self._assertions_in(self._now)

    def _assertions_in(self, reader: CodeReader) -> Counter[str]:
        files = self._test_files(reader)
        own = (own for file in files for test in file.tests if not test.loss for own in test.assertions())
        shared = (own for file in files for own in file.shared_assertions())
        return Counter(assertion.code for assertion in (*own, *shared) if not assertion.weaknesses)

    def _fate(self, test: DeclaredTest) -> Fate:
        if now := _namesakes(self._now, test):
            before = _namesakes(self._before, test)
            if sum(other.cases() for other in now) < sum(other.cases() for other in before):
                return Fate(Loss.DELETED)
            runs_fewer = sum(not other.loss for other in now) < sum(not other.loss for other in before)
            return Fate(next((other.loss for other in now if other.loss), None) if runs_fewer else None)
        if successor := self._successor(test):
            return Fate(successor.loss, id_of(successor) if successor.has_fixed_name else None)
        checks = [own for own in test.assertions() if not own.is_data]
        is_split_up = bool(checks) and test.has_fixed_name and all(map(self._is_still_asserted, checks))
        return Fate(retired=True) if is_split_up or self._called_removed_code(test) else Fate(Loss.DELETED)

    def _successor(self, test: DeclaredTest) -> DeclaredTest | None:
        """Only a new test can be this one under another name. An old one with the same body was there beside it."""
        has_moved = test.file not in self._now.tree
        alike = (
            new
            for new in self._newcomers
            if (has_moved and new.name == test.name) or new.body_hash() == test.body_hash()
        )
        return next(alike, None)

    def _lost_in_other_languages(self) -> Iterator[LostTest]:
        changes = {
            path: (self._before.content(path) or b"", self._now.content(path) or b"")
            for path in self._unparsed_test_files
            if self._before.is_code(path)
        }
        for path, (old, new) in changes.items():
            if path in self._before.tree and holds_tests(path, old):
                others = ((other, *versions) for other, versions in changes.items() if other != path)
                if loss := loss_in(path, old, new if path in self._now.tree else None, others):
                    yield LostTest(TestId(path), loss)

    def _called_removed_code(self, test: DeclaredTest) -> bool:
        modules = test.modules_used(self._before)
        if any(path not in self._now.tree and self._is_gone_for_good(path) for path in modules):
            return True
        return bool(modules and test.words() & self._removed_names)

    def _is_gone_for_good(self, path: str) -> bool:
        names = _names_in(self._before, [path])
        return not names or bool(names & self._removed_names)

    @cached_property
    def _removed_names(self) -> set[str]:
        modules = [path for path in self._differing if not self._before.is_test_file(path)]
        return _names_in(self._before, modules) - _names_in(self._now, modules)

    @cached_property
    def _newcomers(self) -> list[DeclaredTest]:
        tests = (test for file in self._test_files(self._now) for test in file.tests)
        return [test for test in tests if not _namesakes(self._before, test)]

    @cached_property
    def _unparsed_test_files(self) -> list[str]:
        paths = filter(self._before.is_test_file, self._differing)
        return [path for path in paths if not (self._before.parsed(path) or self._now.parsed(path))]

    def _test_files(self, reader: CodeReader) -> list[ParsedFile]:
        return [file for path in self._differing if reader.is_test_file(path) and (file := reader.parsed(path))]


def id_of(test: DeclaredTest) -> TestId:
    return TestId(test.file, test.name)


def _namesakes(reader: CodeReader, test: DeclaredTest) -> Sequence[DeclaredTest]:
    file = reader.parsed(test.file)
    return file.tests_written_as(test.name) if file else ()


def _names_in(reader: CodeReader, paths: Iterable[str]) -> set[str]:
    files = filter(None, map(reader.parsed, paths))
    return {name for file in files for name in (*file.function_names(), *file.exported_names())}
