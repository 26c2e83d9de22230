import pytest

EXPRESS = {
    "server.js": """
        const express = require("express");
        const { auth } = require("./auth");
        const site = express();
        const BASE = "/api";
        site.use(auth);
        site.use(BASE, require("./routes"));
        site.get("/health", function health() {});
        site.get("port");
        require("./legacy")(site);
    """,
    "auth.js": "exports.auth = function auth() {}; exports.wrap = (handler) => handler;",
    "legacy.js": 'module.exports = (app) => { app.post("/old", function old() {}); };',
    "routes/index.js": """
        const { Router } = require("express");
        const tags = require("./tags");
        module.exports = Router().use("/tags", tags).get("/", function home() {});
    """,
    "routes/tags.js": """
        const { auth, wrap } = require("../auth");
        const { listTags } = require("../store");
        const r = require("express").Router();
        r.route("/:id").get(function show() {}).delete(auth, wrap(function remove() {}));
        r.get("/", function list(request) { return listTags(request.query.limit); });
        const cache = new Map();
        cache.get("/not-a-route", () => {});
        module.exports = r;
    """,
    "store.js": """
        const { z } = require("zod");
        const Tag = z.object({ name: z.string() });
        exports.listTags = (limit) => Tag.array().parse([]);
    """,
}
CASES = {
    "express": (
        EXPRESS,
        "USE / -> auth, GET /health -> health, POST /old -> old, GET /api -> home, GET /api/tags -> list, "
        "GET /api/tags/:id -> show, DELETE /api/tags/:id -> auth, DELETE /api/tags/:id -> remove",
    ),
    "fastify": (
        {
            "app.ts": """
                import Fastify from "fastify";
                import users from "./users";
                const server = Fastify();
                server.register(users, { prefix: "/users" });
                server.route({ method: ["GET", "HEAD"], url: "/ping", handler: function ping() {} });
            """,
            "users.ts": """
                export default async function users(instance) {
                  instance.get("/:id", { schema: {} }, function show() {});
                }
            """,
        },
        "USE /users -> users, GET /users/:id -> show, GET /ping -> ping, HEAD /ping -> ping",
    ),
    "hono": (
        {
            "app.ts": """
                import { Hono } from "hono";
                import { books } from "./books";
                const app = new Hono().basePath("/v1");
                app.route("/books", books);
            """,
            "books.ts": """
                import { Hono } from "hono";
                export const books = new Hono().get("/", function list() {}).post("/:id", function save() {});
            """,
        },
        "GET /v1/books -> list, POST /v1/books/:id -> save",
    ),
    "nestjs": (
        {
            "main.ts": """
                import { NestFactory } from "@nestjs/core";
                async function start() { const app = await NestFactory.create(Module); app.setGlobalPrefix("api"); }
            """,
            "cats.ts": """
                import { Controller, Get, Post } from "@nestjs/common";
                @Controller("cats")
                export class Cats {
                  @Get(":id") one() {}
                  @UseGuards(Guard)
                  @Post()
                  create() {}
                  helper() {}
                }
            """,
        },
        "GET /api/cats/:id -> Cats.one, POST /api/cats -> Cats.create",
    ),
    "next": (
        {
            "web/package.json": {"dependencies": {"next": "16"}},
            "web/app/(shop)/items/[id]/page.tsx": "export default function Item() {}",
            "web/app/api/items/route.ts": "export async function GET() {}\nexport const POST = () => {};",
            "web/pages/api/files/[...path].js": "export default function files() {}",
            "web/pages/index.js": "export default function Home() {}",
            "web/pages/_app.js": "export default function App() {}",
            "other/pages/index.js": "export default function NoRoute() {}",
        },
        "PAGE /items/:id -> Item, GET /api/items -> GET, POST /api/items -> POST, ALL /api/files/*path -> files, "
        "PAGE / -> Home",
    ),
    "nuxt": (
        {
            "package.json": {"dependencies": {"nuxt": "4"}},
            "app/pages/index.vue": "<template>Home</template>",
            "app/pages/(shop)/items/[id].vue": "<template>Item</template>",
            "app/components/Card.vue": "<template>No route</template>",
            "server/api/items/index.post.ts": "export default defineEventHandler(function add() {});",
            "server/routes/files/[...path].ts": "export default function files() {}",
            "server/utils/store.ts": "export default function noRoute() {}",
        },
        "PAGE / -> index, PAGE /items/:id -> [id], POST /api/items -> add, ALL /files/*path -> files",
    ),
    "sveltekit": (
        {
            "package.json": {"devDependencies": {"@sveltejs/kit": "2"}},
            "src/routes/(shop)/items/[id=integer]/+page.svelte": "<p>Item</p>",
            "src/routes/(shop)/items/[id=integer]/+page.server.ts": "export function load() {}",
            "src/routes/api/[[version]]/+server.js": "export function GET() {}",
            "src/routes/+layout.svelte": "<p>No route</p>",
        },
        "PAGE /items/:id -> +page, GET /items/:id -> load, GET /api/:version -> GET",
    ),
    "react-router": (
        {
            "pages.jsx": "export function Layout() {} export function User() {} export function loadUser() {}",
            "App.jsx": """
                import { Routes, Route } from "react-router-dom";
                import { Layout, User } from "./pages";
                const App = () => (
                  <Routes>
                    <Route path="/users" element={<Layout />}><Route path=":id" element={<User />} /></Route>
                  </Routes>
                );
            """,
            "router.jsx": """
                import { createBrowserRouter } from "react-router";
                import { Layout, User, loadUser } from "./pages";
                createBrowserRouter([
                  { path: "/admin", element: <Layout />,
                    children: [{ path: "me", Component: User, loader: loadUser }] },
                ]);
            """,
        },
        "PAGE /users -> Layout, PAGE /users/:id -> User, PAGE /admin -> Layout, PAGE /admin/me -> User, "
        "PAGE /admin/me -> loadUser",
    ),
}


@pytest.mark.parametrize("framework", CASES)
def test_routes_have_their_full_path_and_their_handlers(graph_of, framework):
    files, expected = CASES[framework]
    graph = graph_of(files)
    assert graph.edges("handles") == set(expected.split(", "))
    assert {route.form for route in graph.named("route").values()} == {framework}


def test_mounts_are_routes_and_lookups_are_not(graph_of):
    labels = graph_of(EXPRESS).named("route")
    assert {label for label in labels if label.startswith("USE")} == {"USE /", "USE /api", "USE /api/tags"}
    assert not [label for label in labels if "port" in label or "not-a-route" in label]


def test_a_request_leads_to_the_one_route_that_fits(graph_of):
    client = """
        import axios from "axios";
        const api = axios.create({ baseURL: "/api" });
        const all = () => fetch("/api/tags?limit=5");
        const drop = (id) => fetch(`/api/tags/${id}`, { method: "DELETE" });
        const one = (id) => api.get("/tags/" + id);
        const old = () => axios.post("http://localhost:3000/old");
        const elsewhere = () => fetch("https://example.invalid/api/tags");
        const eitherMethod = (id, options) => fetch(`/api/tags/${id}`, options);
        const shadowed = (fetch) => fetch("/api/tags");
    """
    assert graph_of(EXPRESS | {"client.js": client}).edges("requests") == {
        "all -> GET /api/tags",
        "drop -> DELETE /api/tags/:id",
        "one -> GET /api/tags/:id",
        "old -> POST /old",
    }


def test_a_route_leads_to_its_downstream_calls_and_data_models(project):
    lines = project.write(EXPRESS).cli("graph", "routes", "GET /api/tags").stdout.splitlines()
    start = lines.index("GET /api/tags  routes/tags.js:5")
    assert lines[start + 1 : start + 4] == [
        "  handles list  routes/tags.js:5",
        "    calls listTags(request.query.limit)  store.js:3",
        "      uses-data Tag  store.js:2",
    ]


def test_middleware_from_a_dependency_keeps_its_name_and_its_turn(project):
    files = {
        "auth.js": """
            import { expressjwt } from "express-jwt";
            export default { required: expressjwt({}), own(request, response, next) {} };
        """,
        "app.js": """
            import express from "express";
            import cors from "cors";
            import auth from "./auth.js";
            const app = express(), api = express.Router();
            api.post("/items", auth.required, [auth.own, limit(5)], (request) => {});
            app.use(cors());
            app.use("/api", api);
            const remember = (cache, fallback) => cache.get("/key", fallback);
        """,
    }
    lines = project.write(files).cli("graph", "routes").stdout.splitlines()
    assert [line.strip().partition("  ")[0] for line in lines] == [
        *("POST /api/items", "handles auth.required", "handles own", "handles limit(5)"),
        *("handles (handler of POST /api/items)", "USE /", "handles cors()", "USE /api", "mounts api"),
        "1 endpoint, 2 mounts",
    ]
    (required,) = project.workspace.graph.nodes("auth.required").nodes
    assert (required.kind, required.form) == ("middleware", "express-jwt")
    assert [node.label for node in project.workspace.graph.callers(required.id).nodes[1:]] == ["POST /api/items"]
