import pytest

# Each leaves a client in `db`. MAKE stands for the expression that makes one.
FORMS = {
    "or": "const db = cache.db || MAKE;",
    "nullish": "const db = options?.db ?? MAKE;",
    "ternary": "const db = isCached ? cache.db : MAKE;",
    "assigned if missing": "let db; db ??= MAKE;",
    "assigned in branches": "let db; if (isTest) { db = load(); } else { db = MAKE; }",
    "assigned to itself": "let db; db = db || MAKE;",
    "made on demand": "let made; const get = () => (made ||= MAKE); const db = get();",
    "kept by a class": "class Pool { static one; static get() { return (Pool.one ??= MAKE); } } const db = Pool.get();",
    "declared global": "declare const global: { db: Client }; const db = global.db || MAKE; global.db = db;",
    "global behind a cast": "const kept = globalThis as unknown as { db?: Client }; const db = kept.db ?? MAKE;",
    "global read back": "(globalThis as any).db ??= MAKE; const db = globalThis.db;",
    "global in branches": "let db; if (live) db = MAKE; else { if (!global.db) global.db = MAKE; db = global.db; }",
    "typed and made": "declare const given: Client | undefined; const db = given ?? MAKE;",
}
USE = 'import db from "./db"; function list() { return db.order.findMany(); }'


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_fallback_leads_to_what_it_makes(graph_of, form):
    code = form.replace("MAKE", "new Client()") + "export default db;"
    graph = graph_of(
        {
            "schema.prisma": "model Order {\n  id Int @id\n}\n",
            "prisma/db.ts": 'import { PrismaClient } from "@prisma/client";' + code.replace("Client", "PrismaClient"),
            "prisma/use.ts": USE,
            "own/db.ts": "class Client { query() {} }" + code,
            "own/use.ts": 'import db from "./db"; function ask() { return db.query(); }',
        }
    )
    assert "list -> Order" in graph.edges("uses-data")
    assert "ask -> Client.query" in graph.edges("calls")


def test_an_extended_client_and_a_transaction_reach_the_models(graph_of):
    code = """
        import { Prisma, PrismaClient } from "@prisma/client";
        import queue from "queue";
        const db = global.db ?? new PrismaClient().$extends(cache).$extends(log);
        function extended() { db.order.findMany(); }
        function typed(tx: Prisma.TransactionClient) { tx.order.delete(); }
        db.$transaction(async function atomic(tx) { await tx.order.create(); });
        queue.$transaction(function foreign(tx) { tx.order.create(); });
    """
    graph = graph_of({"schema.prisma": "model Order {\n  id Int @id\n}\n", "a.ts": code})
    assert set(graph.edges("uses-data")) == {"extended -> Order", "typed -> Order", "atomic -> Order"}


def test_a_fallback_between_different_things_leads_nowhere(graph_of):
    code = """
        class Disk { save() {} } class Memory { save() {} }
        function noop() {}
        const disk = new Disk(), memory = new Memory();
        function either(flag) { (flag ? disk : memory).save(); }
        function callback(options) { (options.done || noop)(); }
        function given(store) { store ??= disk; store.save(); }
        globalThis.tools ??= { run() {} };
        function kept() { globalThis.tools.run(); }
    """
    calls = {call for call in graph_of({"a.js": code}).edges("calls") if not call.startswith("a.js")}
    assert calls == {"given -> Disk.save", "kept -> run"}
