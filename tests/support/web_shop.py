"""A shop whose `price` has many callers of every kind, with an Express app in front of it."""

PRICES = "src/prices.js"
_STEPS = range(30)
_TESTS = """
const test = require("node:test");
const { price } = require("../src/prices.js");
"""
FILES = {
    "package.json": {"name": "shop", "workspaces": ["web"], "scripts": {"test": "node --test"}},
    PRICES: """
        function round(amount) { return Math.round(amount); }
        function unused(amount) { return amount; }
        function price(item) {
          if (item.isFree) return unused(0);
          const parts = item.parts.map((part) => round(part));
          return round(parts.length) + round(1);
        }
        module.exports = { price };
    """,
    "src/cart.js": """
        const { price } = require("./prices.js");
        exports.total = (items) => items.map((item) => price(item));
        exports.cheaper = (a, b) => price(a) < price(b);
    """,
    "src/steps.js": "".join(f"function step{n}() {{}}\n" for n in _STEPS)
    + f"exports.check = function check() {{ {' '.join(f'step{n}();' for n in _STEPS)} }};",
    **{
        f"test/{name}.test.js": _TESTS
        + "".join(f'test("{name} {n}", () => {{ price({{ parts: [{n}] }}); }});\n' for n in range(count))
        for name, count in {"few": 3, "some": 6, "many": 9}.items()
    },
    "web/package.json": {"name": "web", "dependencies": {"express": "5"}},
    "web/schema.prisma": "model Order {\n  id Int @id\n}\n",
    "web/db.ts": """
        import { PrismaClient } from "@prisma/client";
        export default global.prisma || new PrismaClient();
    """,
    "web/auth.ts": 'import { expressjwt } from "express-jwt"; export default { required: expressjwt({}) };',
    "web/server.ts": """
        import express from "express";
        import auth from "./auth";
        import db from "./db";
        import { price } from "../src/prices.js";
        import { check } from "../src/steps.js";
        const app = express(), api = express.Router();
        api.post("/orders", auth.required, (request) => db.order.create(price(request.body)));
        api.get("/check", () => check());
        app.use(express.json());
        app.use("/api", api);
    """,
}
