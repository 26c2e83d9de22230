import { linkTo } from "../data/place";
import { Code } from "../shell/parts";

const BY_HAND = `proof-replay start --prompt "the task"
proof-replay test -- npm test    # a new test shows the bug, and fails
proof-replay test -- npm test    # after the fix, it passes
proof-replay finish`;

/** What to do in a project that has no run yet. */
export function Welcome() {
  return (
    <div className="welcome">
      <h2>No run yet</h2>
      <p>A run records one change and its evidence. This page shows the first one as soon as it opens.</p>
      <section>
        <h3>With a coding agent</h3>
        <p>Install the hooks in this project, start the agent again, and give it a task. Each prompt is a run.</p>
        <Code>proof-replay claude install</Code>
        <p className="quiet">
          For another agent, write <code>codex</code>, <code>gemini</code>, <code>copilot</code> or <code>cursor</code>.
          If nothing appears, run <code>proof-replay doctor</code>.
        </p>
      </section>
      <section>
        <h3>By hand</h3>
        <Code>{BY_HAND}</Code>
      </section>
      <p>
        The <a href={linkTo({ view: "model" })}>Mental model</a> and the <a href={linkTo({ view: "routes" })}>Routes</a>{" "}
        need no run.
      </p>
    </div>
  );
}
