import pytest

FUNCTIONS = """
    export async function total(items: Item[], tax = 0): Promise<number> { return 0; }
    export const double = (n: number): number => n * 2;
    const legacy = function* () {};
    export default function () {}
    export class Cart {
      items: Item[] = [];
      constructor(private owner: string) {}
      add(item: Item): void;
      add(item: Item) {}
      get size() { return 0; }
      set size(value) {}
      static empty() {}
      onClick = () => {};
    }
    const api = { list() {}, remove: (id) => id };
"""


def test_every_form_of_function_is_a_node_with_its_signature(graph_of):
    graph = graph_of({"cart.ts": FUNCTIONS})
    functions = [node for node in graph.nodes if node.kind == "function"]
    assert [(node.qualified_name, node.form, node.modifiers) for node in functions] == [
        ("total", "function", ["async"]),
        ("double", "arrow", []),
        ("legacy", "function", ["generator"]),
        ("default", "function", []),
        ("Cart.constructor", "constructor", []),
        ("Cart.add", "method", []),
        ("Cart.size", "getter", []),
        ("Cart.size", "setter", []),
        ("Cart.empty", "method", ["static"]),
        ("Cart.onClick", "arrow", []),
        ("api.list", "method", []),
        ("api.remove", "arrow", []),
    ]
    assert (functions[0].parameters, functions[0].return_type) == (["items: Item[]", "tax = 0"], "Promise<number>")
    assert graph.named("class")["Cart"].fields == ["items: Item[] = []", "onClick = () => {}", "private owner: string"]
    assert {". -> cart.ts", "cart.ts -> Cart", "Cart -> Cart.add"} <= graph.edges("contains")


def test_text_that_is_cut_says_so(graph_of):
    long = " | ".join(f'"state{n}"' for n in range(30))
    graph = graph_of({"a.ts": f"interface A {{ a: {long} }} function f(a: {long}, b): {long} {{}} f({long}, 1);"})
    function = graph.named("function")["f"]
    for text in (graph.named("data")["A"].fields[0], function.parameters[0], function.return_type):
        assert '"state0" | "state1"' in text
        assert text.endswith("…")
    assert function.parameters[1] == "b"


@pytest.mark.parametrize("saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_a_bom_or_crlf_changes_nothing(graph_of, saved):
    files = {
        "tsconfig.json": '{\n// aliases\n"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}\n',
        "src/größe.ts": 'export function größe(\n  名前: string,\n) { return "😀"; }\n',
        "a.ts": 'import { größe } from "@/größe";\nfunction show() {\n  größe("😀 x");\n}\n',
        "schema.prisma": "model User {\n  id Int @id\n}\n",
    }
    clean, other = graph_of(files), graph_of({name: saved(text).encode() for name, text in files.items()})
    assert clean.edge("show -> größe").arguments == ['"😀 x"']
    assert (other.nodes, other.all_edges) == (clean.nodes, clean.all_edges)


def test_tests_have_their_full_names_and_modifiers(graph_of):
    tests = graph_of(
        {
            "a.test.js": """
            describe("cart", () => {
              describe.skip("empty", () => { it("has no total", () => {}); });
              test.each([1, 2])("adds %i", () => {});
              test.only("removes", () => {});
            });
            test.serial("saves", (t) => {});
        """
        }
    ).named("test")
    assert {name: node.modifiers for name, node in tests.items()} == {
        "cart > empty > has no total": ["skip"],
        "cart > adds %i": ["each"],
        "cart > removes": ["only"],
        "saves": ["serial"],
    }


MODELS = {
    "types.ts": """
        export interface User { id: number; name?: string }
        export type Page = { size: number };
        export enum Role { Admin, Guest = "guest" }
    """,
    "schemas.ts": """
        import { z } from "zod";
        import mongoose from "mongoose";
        import { pgTable, serial } from "drizzle-orm/pg-core";
        export const Login = z.object({ email: z.string() });
        export const Signup = Login.extend({ name: z.string() });
        const postSchema = new mongoose.Schema({ title: String });
        export const Post = mongoose.model("Post", postSchema);
        export const tags = pgTable("tags", { id: serial("id") });
    """,
    "prisma/schema.prisma": "model Order {\n  id Int @id\n  lines Line[]\n}\n",
    "use.ts": """
        import { PrismaClient } from "@prisma/client";
        import { Role, type User } from "./types";
        import { Login, Post, tags } from "./schemas";
        const prisma = new PrismaClient();
        function greet(user: User) { return Role.Admin; }
        function login(body) { return Login.parse(body); }
        function posts(db) { return [Post.find(), db.select().from(tags)]; }
        function orders() { return prisma.order.findMany(); }
        function shadowed(Login) { return Login.parse(); }
    """,
}


def test_data_models_have_their_fields_and_their_users(graph_of):
    graph = graph_of(MODELS)
    assert {name: (node.form, node.fields) for name, node in graph.named("data").items()} == {
        "User": ("interface", ["id: number", "name?: string"]),
        "Page": ("type", ["size: number"]),
        "Role": ("enum", ["Admin", 'Guest = "guest"']),
        "Login": ("zod", ["email: z.string()"]),
        "Signup": ("zod", ["email: z.string()", "name: z.string()"]),
        "postSchema": ("mongoose", ["title: String"]),
        "Post": ("mongoose", ["title: String"]),
        "tags": ("drizzle", ['id: serial("id")']),
        "Order": ("prisma", ["id: Int", "lines: Line[]"]),
    }
    assert graph.edges("uses-data") == {
        *("greet -> User", "greet -> Role", "login -> Login", "posts -> Post", "posts -> tags", "orders -> Order"),
        *("Signup -> Login", "Post -> postSchema"),
    }


def test_a_type_argument_of_an_awaited_call_is_a_use(graph_of):
    text = "interface User { id: number }\nasync function find() { return await load<User[]>(); }"
    assert graph_of({"a.ts": text}).edges("uses-data") == {"find -> User"}


def test_an_edit_above_or_inside_a_node_keeps_its_id(graph_of):
    code = """
        «import express from "express";»const app = express();
        function outer(«extra») { «log();» return [1].map((n) => n «+ 1»); }
        class Cart { «size = 0; first() {}» add() { «this.size++;» } }
        interface Item { «name: string» }
        app.get("/items", () => { «outer();» });
        test("adds", () => { «outer();» });
    """
    before = 'import express from "express";' + "".join(part.partition("«")[0] for part in code.split("»"))
    after = "// A new line.\nfunction added() { [].forEach(() => {}); }" + code.replace("«", "").replace("»", "")
    old, new = ({node.id: node.label for node in graph_of({"a.ts": text}).nodes} for text in (before, after))
    assert len(old) == 10
    assert old.items() < new.items()


def test_valid_code_that_the_grammar_rejects_is_indexed_and_broken_code_is_reported(graph_of):
    graph = graph_of(
        {
            "types.ts": "export interface Item { id: number }",
            "gap.ts": """
            export type * from "./types";
            export interface Pick {
              <T>(a: T): T
              <T, U>(a: T, b: U): U
            }
            export function after() { before(); }
            function before() {}
        """,
            "broken.js": "function good() {}\nconst = ;\nfunction alsoGood() { good(); }\n",
        }
    )
    assert graph.edges("calls") == {"after -> before", "alsoGood -> good"}
    assert graph.edges("imports") == {"gap.ts -> types.ts"}
    assert not graph.named("file")["gap.ts"].problem
    assert "broken.js:2 does not parse" in graph.named("file")["broken.js"].problem


def test_a_callback_has_its_role_and_the_name_of_what_is_around_it(graph_of):
    code = """
        function load(items, socket) {
          items.map((item) => item.tags.some(() => true));
          socket.on("close", () => {});
          socket.subscribe({ next() {} });
          return () => new Promise(function wait() {});
        }
        const List = () => <button onClick={() => {}} />;
        test("loads", () => { expect(() => load()).toThrow(); });
    """
    nodes = [node for node in graph_of({"a.jsx": code}).nodes if node.kind == "function"]
    assert [(node.label, node.role, node.within) for node in nodes] == [
        ("load", "", ""),
        ("(anonymous)", "callback of .map", "load"),
        ("(anonymous)", "callback of .some", "load"),
        ("(anonymous)", 'listener of "close"', "load"),
        ("next", "option of .subscribe", "load"),
        ("(anonymous)", "returned function", "load"),
        ("wait", "callback of new Promise", "load"),
        ("List", "", ""),
        ("(anonymous)", "onClick of <button>", "List"),
        ("(anonymous)", "callback of expect", "loads"),
    ]
