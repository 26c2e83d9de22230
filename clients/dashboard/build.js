import { copyFileSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../python/proof_replay/web/static";

const { outputFiles } = await build({
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  legalComments: "linked",
  write: false,
});

// A gateway may be serving this folder, so no file is ever half written.
mkdirSync(outdir, { recursive: true });
const kept = new Set(["index.html", "icon.svg", ...outputFiles.map((file) => file.path.split("/").pop())]);
for (const name of readdirSync(outdir)) if (!kept.has(name)) rmSync(`${outdir}/${name}`);
for (const { path, contents } of outputFiles) {
  writeFileSync(`${path}.new`, contents);
  renameSync(`${path}.new`, path);
}
for (const name of ["icon.svg", "index.html"]) {
  copyFileSync(name, `${outdir}/${name}.new`);
  renameSync(`${outdir}/${name}.new`, `${outdir}/${name}`);
}
