"use strict";
// Wires the recorder into `deno test`, where the user's permissions let it in. This runs anew for each test file.

const platform = require("../node/platform.cjs");
const { setClockOffset } = require("../node/deno-clock.cjs");
const { replaceFile } = require("../node/files.cjs");
const { recordStart, tellChildren } = require("../spool/lifetime.cjs");
const { Plan } = require("../spool/plan.cjs");
const { Recording, wallClock } = require("../spool/recording.cjs");
const { Report } = require("../spool/report.cjs");
const { makeAmbientFolder, recordedWorkspace } = require("../start/ambient-folder.cjs");
const { DenoModules } = require("./deno-modules.cjs");
const { DenoTests } = require("./deno-tests.cjs");
const { followWhatIsOutOfSight } = require("./deno-surroundings.cjs");

// The name of the run's own file of records, and the id of its process. deno_shim.py gives only the first.
const RUN_VARIABLE = "PROOF_REPLAY_DENO_RUN";
// The adapter leans on parts of Deno that are not documented, so it keeps to the versions that the tests pin.
const UNDERSTOOD = /^2\.(9|\d\d+)\./;
const IDENTITY = { entry: "", isTool: false, isThread: true };

const { Deno } = /** @type {any} */ (globalThis);

function enterDeno() {
  const { env } = process;
  const [id, pid = String(Deno.pid)] = env[RUN_VARIABLE]?.split(" ") ?? [];
  const isTestRunner =
    Boolean(Deno[Deno.internal]?.core?.ops?.op_register_test) && !("WorkerGlobalScope" in globalThis);
  // A test has started it, and has noted that as out of sight.
  if (pid !== String(Deno.pid) || !isTestRunner || !UNDERSTOOD.test(Deno.version.deno)) return;
  const directory = env.PROOF_REPLAY_RECORDING ?? folderInAgentShell();
  if (!directory) return;
  setClockOffset(new Plan(`${directory}/plan`).clockOffset);

  const root = new Recording(directory, id);
  if (root.isFirstWriter) recordStart(root, IDENTITY);
  root.write("runner", { name: "deno" });
  env.PROOF_REPLAY_RECORDING = directory;
  env[RUN_VARIABLE] = `${root.id} ${pid}`;
  tellChildren(root, "program");

  const recording = new Recording(directory);
  const report = new Report(recording, { starter: recordStart(recording, IDENTITY), isBuilder: false });
  // No test file learns how the run ends. Only the shim does, where there is one.
  const onFileEnded = () => {
    if (root.id.startsWith("deno-shim")) return;
    root.write("exit", { code: 0, endedAt: wallClock() });
    replaceFile(`${directory}/ending-so-far`, JSON.stringify({ exitCode: 0 }), recording.id);
  };
  recording.guard(() => {
    const modules = new DenoModules(recording, followWhatIsOutOfSight(recording));
    report.observeWith(modules.observer);
    new DenoTests(report, modules, onFileEnded);
  })();
  // Test files that run side by side share one environment, so a child cannot be told which of them started it.
  tellChildren(root, "test");
}

function folderInAgentShell() {
  const root = process.env.PROOF_REPLAY_RECORD === "0" ? undefined : recordedWorkspace();
  return root && makeAmbientFolder(root, ["deno", ...commandLine()]);
}

function commandLine() {
  try {
    // On macOS this starts `ps`, for which Deno would prompt.
    if (/** @type {any} */ (globalThis).Deno.permissions.querySync({ name: "run" }).state !== "granted")
      return ["test"];
    return platform.commandLine();
  } catch {
    // Deno lets only `--allow-all` read that.
    return ["test"];
  }
}

module.exports = { enterDeno };
