"""`callers` resolves only some files, and must find exactly what resolving all of them finds."""

import threading
from pathlib import Path

import pytest

from proof_replay_server.app.graph.right_of_way import RightOfWay
from proof_replay_server.graph import queries
from proof_replay_server.graph.view import View
from support.files import Files
from support.graphs_in_process import graph_on, links_by_target, missed_by_search

TESTS = Path(__file__).parents[1]
FEE = "export function fee() {}"
EXPRESS = 'import express from "express"; const app = express();'
# In each, `far` has an edge into `home` although it never spells the name that the node has there.
DETOURS = {
    "renamed twice": {
        "home.ts": FEE,
        "a.ts": 'export { fee as cost } from "./home";',
        "b.ts": 'export * from "./a";',
        "c.ts": 'import { cost } from "./b"; export const price = cost;',
        "far.ts": 'import * as all from "./c"; all.price();',
    },
    "a default export of a default export": {
        "home.ts": "export default function fee() {}",
        "a.ts": 'export { default } from "./home";',
        "far.ts": 'import any from "./a"; any();',
    },
    "a whole CommonJS module, in a member": {
        "home.js": "module.exports = function fee() {};",
        "a.js": 'module.exports = { prices: { late: require("./home") } };',
        "far.js": 'const { late } = require("./a").prices; late();',
    },
    "returned, awaited, bound and in a list": {
        "home.ts": FEE,
        "a.ts": 'import { fee } from "./home"; export const get = async () => [fee.bind(null)];',
        "far.ts": 'import { get } from "./a"; for (const one of await get()) one();',
    },
    "an inherited constructor": {
        "home.ts": "export class Base { constructor() {} }",
        "a.ts": 'import { Base } from "./home"; export class Middle extends Base {}',
        "far.ts": 'import { Middle } from "./a"; class Leaf extends Middle { constructor() { super(); } }',
    },
    "a type argument": {
        "home.ts": FEE,
        "a.ts": 'import { fee } from "./home"; class Box<T> { inside: T } export const box = new Box<typeof fee>();',
        "far.ts": 'import { box } from "./a"; box.inside();',
    },
    "the parameter of a callback": {
        "home.ts": FEE,
        "a.ts": 'import { fee } from "./home"; export function using(use: (given: typeof fee) => void) {}',
        "far.ts": 'import { using } from "./a"; using((given) => given());',
    },
    "a namespace behind an alias": {
        "tsconfig.json": {"compilerOptions": {"paths": {"prices": ["./a.ts"]}}},
        "home.ts": FEE,
        "a.ts": 'import { fee } from "./home"; export namespace Late { export const charge = fee; }',
        "far.ts": 'import { Late } from "prices"; Late.charge();',
    },
    "a lazy component": {
        "home.tsx": "export default function Page() {}",
        "a.tsx": 'import { lazy } from "react"; export const Later = lazy(() => import("./home"));',
        "far.tsx": 'import { Later } from "./a"; const app = () => <Later />;',
    },
    "a template": {
        "home.vue": "<template><b /></template>",
        "a.ts": 'export { default as PriceTag } from "./home.vue";',
        "far.vue": '<script setup>import { PriceTag } from "./a"</script><template><price-tag /></template>',
    },
    "the options of a route": {
        "home.ts": FEE,
        "a.ts": 'import { fee } from "./home"; export const options = { handler: fee };',
        "far.ts": f'import {{ options }} from "./a"; {EXPRESS} app.get("/fee", options);',
    },
    "a route's file that passes everything on": {
        "package.json": {"dependencies": {"next": "16"}},
        "home.ts": "export function GET() {}",
        "app/far/route.ts": 'export * from "../../home";',
    },
    "a table of Prisma's": {
        "home.prisma": "model User {\n  id Int\n}",
        "a.ts": 'import { PrismaClient } from "@prisma/client"; export const people = new PrismaClient().user;',
        "far.ts": 'import { people } from "./a"; people.findMany();',
    },
}


def real(name, folder, *marks):
    return pytest.param(TESTS / folder / "node_modules" / name, id=name, marks=marks)


def graph_of(folder, files, **options):
    written = Files()
    written.root = folder
    written.write(files)
    return graph_on(folder, **options)


@pytest.mark.unit
@pytest.mark.parametrize("files", DETOURS.values(), ids=DETOURS)
def test_a_node_is_followed_through_every_name_that_it_is_given(tmp_path, files):
    graph = graph_of(tmp_path, files)
    links = (link for own in links_by_target(graph).values() for link in own if link.kind != "imports")
    assert any("far" in graph.file_of(link.source) and "home" in graph.file_of(link.target) for link in links)
    assert missed_by_search(graph) == []


@pytest.mark.parametrize(
    "folder",
    [
        real("mocha/lib", "toolchains/mocha"),
        real("postcss/lib", "toolchains/components"),
        real("svelte/src/internal", "toolchains/components"),
        *(real(f"{name}/src", "benchmarks/packages", pytest.mark.wide) for name in ("rxjs", "mobx", "zod", "immer")),
        real("reka-ui/src", "components/packages", pytest.mark.wide),
        real("bits-ui/dist", "components/packages", pytest.mark.wide),
    ],
)
def test_on_real_code_the_search_finds_what_resolving_every_file_finds(folder):
    graph = graph_on(folder)
    assert len(links_by_target(graph)) > 150
    assert missed_by_search(graph, most=300) == []


@pytest.mark.unit
def test_files_that_cannot_hold_a_caller_are_not_read(tmp_path):
    files = {
        "home.ts": f"{FEE} export function other() {{}}",
        "index.ts": 'export * from "./home";',
        "caller.ts": 'import { fee } from "./index"; export const total = () => fee();',
        "above.ts": 'import { total } from "./caller"; total();',
        "sibling.ts": 'import { other } from "./index"; other();',
        "namesake.ts": 'import { fee } from "elsewhere"; fee();',
        "routes.ts": f'{EXPRESS} app.get("/", () => {{}});',
    }
    graph, read = graph_of(tmp_path, files), []
    body = graph.index.body
    graph.index.body = lambda path, digest: read.append(path) or body(path, digest)
    assert len(queries.callers(View(graph, lambda _: {}), "home.ts:fee").edges) == 1
    assert {"home.ts", "caller.ts"} <= set(read) <= {"home.ts", "caller.ts", "above.ts"}


@pytest.mark.unit
def test_a_query_stands_still_while_a_hook_is_served(tmp_path):
    right_of_way = RightOfWay()
    graph = graph_of(tmp_path, DETOURS["renamed twice"], give_way=right_of_way.give)
    query = threading.Thread(target=queries.callers, args=[View(graph, lambda _: {}), "fee"])
    with right_of_way.taken():
        query.start()
        query.join(0.1)
        assert query.is_alive()
    query.join()
