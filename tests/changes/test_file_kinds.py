import json

import pytest

from proof_replay_server.changes.file_kinds import Classifier
from proof_replay_server.model.trees import content_hash

pytestmark = pytest.mark.unit

KINDS = {
    "source": "src/a.ts index.js bin/cli.mjs src/App.vue tools/x.py src/app.config.ts src/contest.js src/history.ts",
    "test": "src/a.test.ts test/helper.js __tests__/a.js tests/fixtures/README.md a.spec.tsx test.js x/a.test.js.snap",
    "docs": "README.md LICENSE docs/guide.md docs/shot.png src/README.md notes.txt debug.log",
    "other": "package.json yarn.lock vite.config.ts .eslintrc.cjs src/data.json src/mail.md .env e2e/package.json",
}
TEST = "test('works', () => {});\n"
CODE = "exports.a = 1;\n"
ROUTE = "export function GET() {}\n"
BUILDS = {"package.json": {"scripts": {"build": "ncc build"}}}


def classifier_of(*versions, **options):
    """Each version is what differs from the one before."""
    blobs, trees = {}, [{}]
    for files in versions:
        texts = {path: (text if isinstance(text, str) else json.dumps(text)).encode() for path, text in files.items()}
        blobs |= {content_hash(text): text for text in texts.values()}
        trees.append(trees[-1] | {path: content_hash(text) for path, text in texts.items()})
    return Classifier(trees[1:], blobs.get, **options)


def loads(specifier):
    return f"const x = require('{specifier}');\n"


def a_test(text):
    return {"test/a.test.js": f"{text}\n{TEST}"}


def table(rows):
    """The first file of a row is the one in question."""
    return pytest.mark.parametrize("files", rows.values(), ids=list(rows))


def kind_of_first(files):
    return classifier_of(files, {}).kind(next(iter(files)))


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_by_name(kind):
    paths = KINDS[kind].split()
    classifier = classifier_of({})
    assert {path: classifier.kind(path) for path in paths} == dict.fromkeys(paths, kind)


@table(
    {
        "a route": {"app/api/tests/route.js": ROUTE, "app/api/tests/all.test.js": loads("./route") + TEST},
        "a page": {"src/pages/test-drive.js": "export default 1;", **a_test(loads("../src/pages/test-drive"))},
        "a specification that a test loads": {"src/spec/parse.js": CODE, **a_test(loads("../src/spec/parse"))},
        "one beside tests": {"src/spec/parse.js": CODE, "src/spec/all.test.js": TEST},
        "one at the top": {"spec/parse.js": CODE},
        "one that asserts": {"src/spec/parse.js": loads("node:assert") + CODE},
        "a feature called tests": {"src/tests/mark.js": CODE, "src/tests/a.js": CODE, "src/tests/a.test.js": TEST},
        "one with its own test": {"src/tests/a.js": CODE, "src/tests/a.test.js": loads("./a") + TEST},
        "a package called spec": {"p/spec/src/a.js": CODE, "p/spec/package.json": {}, "p/spec/test/b.js": TEST},
        "a name like a test's": {"src/ab-test.js": CODE, **a_test(loads("../src/ab-test"))},
        "a set-up that no runner names": {"src/db.setup.js": CODE},
        "a helper that source imports": {"test/a.js": CODE, "src/b.js": loads("../test/a")},
        "through another": {"test/a.js": CODE, "test/b/index.js": loads("../a"), "src/c.js": loads("../test/b")},
        "by an alias": {"src/__mocks__/a.js": CODE, "src/b.ts": "import a from '@app/__mocks__/a';"},
        "from a component": {"src/a.spec.js": CODE, "src/B.vue": "<script>import a from '@/a.spec'</script>"},
        "by a computed name": {"test/x/a.js": CODE, "src/b.js": "import(`../test/x/${name}.js`);"},
        "as a worker": {"test/a.js": CODE, "src/b.js": "fork(path.join(__dirname, '..', 'test', 'a.js'));"},
        "what the package offers": {
            "src/test-utils.ts": loads("vitest") + CODE,
            "package.json": {"exports": {"./testing": "./dist/test-utils.js"}},
        },
        "the product's config": {"server/db.config.js": CODE},
        "one named after a dependency": {"redis.config.js": CODE, "package.json": {"dependencies": {"redis": "4"}}},
        "a tool's config that source imports": {"tailwind.config.js": CODE, "src/a.js": loads("../tailwind.config")},
        "a Node script": {"bin/cli": "#!/usr/bin/env node\nrun();"},
        "a shell script": {"bin/deploy": "#!/bin/sh\nrun"},
        "Python": {"shop/test_drive.py": "def book(): pass"},
        "a dist that nothing builds": {"dist/a.js": CODE, "package.json": {}},
        "coverage that is no report": {"coverage/plan.js": CODE},
        "a module kept among the source": {"src/node_modules/a.js": CODE},
    }
)
def test_source(files):
    assert kind_of_first(files) == "source"


@table(
    {
        "it declares tests": {"src/spec/parse.js": TEST},
        "among routes": {"src/routes/tests/user.js": TEST},
        "under any name": {"checks/fee.js": loads("node:test") + TEST},
        "in Python": {"shop/test_api.py": "def test_a(): pass"},
        "in Java": {"src/test/java/Data.java": "class Data {}", "src/test/java/ATest.java": "  @Test void a() {}"},
        "a type test": {"src/a.test-d.ts": "expectType<number>(a);"},
        "a mock": {"src/__mocks__/fs.js": CODE},
        "a helper among tests": {"server/tests/db.js": CODE, "server/tests/a.js": TEST},
        "one that only tests load": {"src/test/db.js": CODE, "src/a.test.js": loads("./test/db") + TEST},
        "through another": {
            "src/test/db.js": CODE,
            "src/test-utils.js": loads("./test/db") + CODE,
            "src/a.test.js": loads("@/test-utils") + TEST,
        },
        "one that uses a test library": {"src/test-utils.tsx": "export * from '@testing-library/react';"},
        "one that a benchmark shares": {"test/a.js": CODE, "bench/b.js": loads("../test/a")},
        "one named like a package's file": {"test/helpers.js": CODE, "src/a.js": loads("yargs/helpers")},
        "a page object": {"e2e/pages/login.js": "export default class {}"},
        "a set-up in a config": {"src/test/env.ts": CODE, "vite.config.ts": "setupFiles: ['./src/test/env.ts']"},
        "in Jest's": {"src/db.setup.js": CODE, "jest.config.js": "setupFiles: ['<rootDir>/src/db.setup.js']"},
        "in package.json": {"db.setup.js": CODE, "package.json": {"mocha": {"require": "./db.setup.js"}}},
        "a spawned fixture": {"fixtures/a/cli.js": "run();", **a_test("spawn(join(__dirname, '../fixtures', name));")},
        "one that a test script checks": {
            "fixtures/a/b.ts": CODE,
            "package.json": {"scripts": {"test": "tsc -p fixtures/a"}},
        },
        "data in a test folder": {"test/data/config.json": {}, "src/a.js": "read('config.json');"},
        "a golden file": {
            "golden/report.json": {},
            **a_test("read(`golden/${name}.json`);"),
            "src/a.js": "f('report')",
        },
        "one that a script updates": {
            "golden/a.txt": "",
            **a_test("read('golden/a.txt')"),
            "scripts/u.js": "'golden/'",
        },
        "data by a joined path": {"cases/a/in.csv": "", **a_test("read(path.join(root, 'cases', name, 'in.csv'));")},
    }
)
def test_tests(files):
    assert kind_of_first(files) == "test"


@table(
    {
        "a locale": {"src/locales/history.json": {}},
        "one that a test imports": {"src/locales/en.json": {}, **a_test(loads("../src/locales/en.json"))},
        "data that source names too": {"data/a.json": {}, **a_test("'data/a.json'"), "src/a.js": "join(dir, 'a.json')"},
        "by a computed name": {"data/a.json": {}, **a_test("'data/a.json'"), "src/a.js": "read(`../data/${n}.json`)"},
        "data that is shipped": {"data/a.json": {}, **a_test("'data/a.json'"), "package.json": {"files": ["data"]}},
        "a fixture that source imports": {"test/rates.json": {}, "src/a.js": loads("../test/rates")},
        "a schema": {"src/spec/schema.json": {}},
        "a tool's data that a test reads": {"tsconfig.json": {}, **a_test("read('tsconfig.json');")},
        "prose that source reads": {"help.txt": "", "cli.js": "read('./help.txt');"},
        "by its folder": {"mails/history.md": "", "src/a.js": "read(`mails/${name}.md`);"},
        "a tool in devDependencies": {"orval.config.js": CODE, "package.json": {"devDependencies": {"orval": "7"}}},
        "a part of a tool's config": {"base.config.js": CODE, "webpack.config.js": loads("./base.config")},
        "a config that source only names": {"vite.config.js": CODE, "src/a.js": "exists('vite.config.js');"},
        "a git hook": {".husky/pre-commit": "#!/bin/sh\n"},
        "an installed package": {"node_modules/a/index.js": CODE},
    }
)
def test_other(files):
    assert kind_of_first(files) == "other"


@table(
    {
        "a README that source and tests name": {"README.md": "", "a.js": "'README.md'", **a_test("'README.md'")},
        "a guide": {"docs/config/guide.md": "", "src/a.js": "link(`/docs/${page}`);"},
        "a report": {"coverage/sorter.js": CODE, "coverage/lcov.info": ""},
    }
)
def test_docs(files):
    assert kind_of_first(files) == "docs"


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("src/spec/parse.js", {"src/spec/parse.js": loads("vitest") + TEST}),
        ("src/tests/mark.js", a_test(loads("../src/tests/mark"))),
        ("src/tests/mark.js", {"src/tests/new.test.js": TEST}),
        ("src/tests/mark.js", {"package.json": {"jest": {"setupFiles": ["src/tests/mark.js"]}}}),
        ("db.config.js", {"package.json": {"devDependencies": {"db": "1"}}}),
        ("dist/a.js", BUILDS),
        ("data/a.json", a_test("read('data/a.json');")),
        ("test/rates.js", {"src/a.js": CODE}),
        ("test/old.test.js", {"src/a.js": loads("../test/old.test.js")}),
    ],
)
def test_a_change_does_not_alter_the_kind_of_an_old_file(path, change):
    files = {path: TEST if ".test." in path else CODE, "package.json": {}, "src/a.js": loads("../test/rates")}
    assert classifier_of(files, change, run_directly=frozenset([path])).kind(path) == classifier_of(files).kind(path)


def test_a_new_file_that_declares_a_test_is_source_if_the_product_loads_it():
    new = {"src/a.test.js": TEST, "src/b.js": loads("./a.test"), "app/tests/route.js": ROUTE + TEST, "c.test.js": TEST}
    classifier = classifier_of({}, new, run_directly=frozenset(["app/tests/route.js"]))
    assert [path for path in new if classifier.kind(path) == "test"] == ["c.test.js"]


def test_a_new_suite_under_any_name_is_a_test_unless_something_loads_it():
    suites = ("src/routes/page.svelte.e2e.ts", "src/instrumentation.ts", "src/routes/+page.ts", "src/start.js")
    new = dict.fromkeys(suites, loads("@playwright/test") + TEST) | {"src/b.js": loads("./start"), "src/job.js": TEST}
    classifier = classifier_of({}, new)
    assert [path for path in new if classifier.kind(path) == "test"] == ["src/routes/page.svelte.e2e.ts"]


def test_a_new_script_that_was_run_is_a_test_unless_the_package_offers_it():
    new = {"repro.js": "run();", "cli.js": "run();", "package.json": {"bin": "cli.js"}}
    classifier = classifier_of({}, new, run_directly=frozenset(new))
    assert [classifier.kind("repro.js"), classifier.kind("cli.js")] == ["test", "source"]


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("src/export-report.js", "run();", "source"),
        ("src/migrate.js", loads("node:assert"), "source"),
        ("src/repro.js", "run();", "source"),
        ("p/kit/bin/tool.js", "run();", "source"),
        ("src/repro.js", loads("node:assert"), "test"),
        ("scripts/try-it.js", "run();", "test"),
    ],
)
def test_a_new_script_among_the_products_code_is_no_test_for_having_been_run(path, text, kind):
    assert classifier_of({}, {path: text}, run_directly=frozenset([path])).kind(path) == kind


def test_what_tests_write_is_no_fixture_unless_it_is_named_as_one():
    files = {"out/a.json": {}, "golden/a.json": {}}
    classifier = classifier_of(files | a_test("['out/a.json', 'golden/a.json']"), written=frozenset(files))
    assert list(map(classifier.kind, files)) == ["other", "test"]


def test_a_dist_that_a_script_builds_is_generated():
    assert kind_of_first({"dist/index.js": CODE, **BUILDS}) == "generated"


def test_adding_a_source_map_comment_does_not_make_a_file_generated():
    built = "a()\n//# sourceMappingURL=a.js.map\n"
    classifier = classifier_of({"lib/a.js": "a()\n"}, {"lib/a.js": built, "out/a.js": built})
    assert classifier.kind("lib/a.js") == "source"
    assert {classifier.kind(path) for path in ("out/a.js", "out/a.js.map", "out/a.d.ts")} == {"generated"}
