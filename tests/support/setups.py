"""The ways in which projects run their tests. Each is tried against the same fixtures."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

NODE_TEST = {"node:test": "test, describe"}
TSCONFIG = {"target": "es2020", "module": "commonjs", "esModuleInterop": True, "types": ["node"], "skipLibCheck": True}


@dataclass
class Setup:
    id: str
    command: str
    runner: str = "node:test"
    toolchain: str = ""
    extension: str = "js"
    is_esm: bool = False
    # How a test spells the source's extension in an import.
    import_extension: str | None = None
    # Module -> the names that a test file takes from it.
    api: dict = field(default_factory=lambda: NODE_TEST)
    preamble: str = ""
    files: dict = field(default_factory=dict)

    @property
    def is_typescript(self):
        return "ts" in self.extension

    def source_path(self, name):
        return f"src/{name}.{self.extension}"

    def test_path(self, name):
        return f"test/{name}.test.{self.extension}"

    def install(self, project):
        if self.toolchain:
            project.use_toolchain(self.toolchain)
        manifest = {"name": "fixture", "scripts": {"test": self.command}}
        project.write({".gitignore": "node_modules\n", **self.files})
        project.write({"package.json": manifest | self.files.get("package.json", {})})

    def source(self, code, exports):
        """«Types» are kept only in TypeScript."""
        footer = f"export {{ {exports} }};" if self._uses_import else f"module.exports = {{ {exports} }};"
        return f"{self._typed(code)}{footer}\n"

    def test(self, code, **imports):
        extension = f".{self.extension}" if self.import_extension is None else self.import_extension
        modules = {"node:assert": "strictEqual as equal, throws", **self.api}
        modules |= {f"../src/{name}{extension}": names for name, names in imports.items()}
        lines = [self.import_line(module, names) for module, names in modules.items()]
        return "\n".join([*lines, self.preamble, self._typed(code)])

    def import_line(self, module, names):
        if self._uses_import:
            return f'import {{ {names} }} from "{module}";'
        return f'const {{ {names.replace(" as ", ": ")} }} = require("{module}");'

    @property
    def _uses_import(self):
        return self.is_esm or self.is_typescript

    def _typed(self, code):
        return re.sub("«(.*?)»", r"\1" if self.is_typescript else "", dedent(code).lstrip("\n"))


def typescript(name, command, tsconfig=None, *, toolchain="typescript", files=None, **options):
    config = {"compilerOptions": TSCONFIG | (tsconfig or {}), "include": ["src", "test"]}
    files = {"tsconfig.json": config, **(files or {})}
    return Setup(
        name, command, toolchain=toolchain, files=files, **{"extension": "ts", "import_extension": ""} | options
    )


BUILD = {"outDir": "dist", "sourceMap": True, "noCheck": True}
ES_MODULE = {"package.json": {"type": "module"}}
NODE_SETUPS = [
    Setup("commonjs", "node --test"),
    Setup("esm", "node --test", extension="mjs", is_esm=True),
    typescript("tsx", "tsx --test test/*.test.ts"),
    typescript("tsx-esm", "node --import tsx --test test/*.test.ts", files=ES_MODULE),
    typescript("ts-node", "node --require ts-node/register/transpile-only --test test/*.test.ts"),
    typescript("tsc", "tsc && node --test dist/test/*.js", BUILD),
    typescript("tsc-es5", "tsc && node --test dist/test/*.js", BUILD | {"target": "es5", "downlevelIteration": True}),
    typescript("tsc-unignored", "tsc && node --test out/test/*.js", BUILD | {"outDir": "out", "declaration": True}),
    Setup("stripping", "$STRIPPING_NODE --test test/*.test.ts", extension="ts", files=ES_MODULE),
]
SETUPS = NODE_SETUPS
