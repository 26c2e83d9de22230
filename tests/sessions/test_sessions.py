import json
import sqlite3
import zlib

from proof_replay_hook.masking import without_tags
from support.agent import Agent
from support.fees import REGRESSION_TEST, SOURCE, TESTS


def usage_row(message_id, output=50, content=()):
    counts = {"input_tokens": 100, "output_tokens": output, "cache_creation_input_tokens": 20}
    message = {"id": message_id, "usage": counts | {"cache_read_input_tokens": 1000}, "content": list(content)}
    return json.dumps({"type": "assistant", "message": message}) + "\n"


def add_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(rows)


def test_each_node_gets_its_roles_and_the_session_is_the_same_after_a_restart(installed):
    installed.write({"src/other.js": "function other() {\n  return 1;\n}\n", "src/index.js": 'require("./fee.js");\n'})
    agent = Agent(installed).begin()
    agent.read(SOURCE, offset=1, limit=3)
    agent.run("cat src/other.js")
    agent.edit(SOURCE, " due", " owed")
    agent.edit(SOURCE, " owed", " due")
    agent.append(TESTS, REGRESSION_TEST)
    agent.edit(SOURCE, "days * 1", "days * 2")
    agent.run("npm test")
    ids = {run.label: run.node_id for run in installed.workspace.executions(installed.last_test_runs()[0]["id"])}
    agent.allowed()

    session = agent.session()
    (cycle,) = session["cycles"]
    delivery = cycle["delivery"]
    assert (cycle["status"], cycle["standing"]) == ("completed", "checked")
    assert "-  return days * 1;\n+  return days * 2;\n" in delivery["diff"]
    assert "owed" not in delivery["diff"]
    assert (
        {ids["lateFee"], ids["charges two a day"]}
        <= set(delivery["verifiedNodeIds"])
        <= set(delivery["deliveredNodeIds"])
    )
    assert delivery["revertedNodeIds"] == [ids["label"]]
    assert ids["lateFee"] in delivery["touchedNodeIds"]
    assert ids["label"] not in delivery["touchedNodeIds"]
    assert sorted(node.partition(":")[0] for node in delivery["unrelatedTouchedNodeIds"]) == ["file", "function"]
    assert len(delivery["referenceNodeIds"]) == 1, "src/index.js"
    assert {entry["role"] for entry in cycle["interactions"] if entry["nodeId"] == ids["lateFee"]} == {"verified"}

    installed.git("init", "-q")
    installed.run("git", "apply", "--reverse", "--check", stdin=delivery["diff"])
    installed.workspace.stop_daemon()
    assert json.loads(installed.cli("sessions").stdout) == [session]


def test_a_manual_run_is_a_session(fixed):
    fixed.assert_proven()
    (session,) = json.loads(fixed.cli("sessions").stdout)
    assert (session["provider"], session["status"]) == ("manual", "completed")
    assert "+  return days * 2;" in session["cycles"][0]["delivery"]["diff"]
    assert json.loads(fixed.cli("session", "--session", session["id"]).stdout) == session
    assert "[not-found]" in fixed.cli("session", "--session", "session_0", expect=1).stderr


def test_contracts_tasks_and_nested_agents(installed):
    contracts = [
        {
            "id": "met",
            "promptIncludes": ["FEE"],
            "requiredSkills": ["review"],
            "requiredHooks": ["Stop", "PreToolUse:Read"],
        },
        {"id": "unmet", "requiredSkills": ["deploy"], "requiredHooks": ["PreToolUse:Edit"]},
        {"id": "elsewhere", "promptIncludes": ["fee", "tax"]},
    ]
    installed.write({".proof-replay/config.json": {"workflowContracts": contracts}})
    agent = Agent(installed).begin()
    agent.use("Skill", skill="team:review")
    agent.use("TaskCreate", response={"task": {"id": "1"}}, subject="Look around")
    agent.use("TaskUpdate", taskId="1", status="completed")
    agent.use("Agent", response={"agentId": "outer", "isAsync": True}, description="Outer", prompt="Look")
    agent.fields = {"agent_id": "outer"}
    agent.hook("SubagentStart", agent_type="explorer")
    agent.start_call("Agent", description="Inner", prompt="Look closer")
    agent.fields = {"agent_id": "inner"}
    agent.hook("SubagentStart", agent_type="reader")
    agent.read(SOURCE)
    agent.fields = {}
    agent.stop()
    agent.prompt("Next")
    agent.hook("SubagentStop", agent_id="outer")

    first, second = agent.session()["cycles"]
    workflows = [(w["id"], w["status"], w["missingSkills"] + w["missingHooks"]) for w in first["workflows"]]
    assert workflows == [
        ("met", "completed", []),
        ("unmet", "missed", ["deploy", "PreToolUse:Edit"]),
        ("1", "completed", []),
    ]
    main, outer, inner = first["agents"]
    assert (outer["parentAgentRunId"], outer["status"], outer["agentType"]) == (main["id"], "completed", "explorer")
    assert (inner["parentAgentRunId"], inner["externalAgentId"], inner["description"]) == (
        outer["id"],
        "inner",
        "Inner",
    )
    assert [prompt["text"] for prompt in first["prompts"]] == ["Fix the fee", "Look", "Look closer"]
    assert {entry["agentRunId"] for entry in first["interactions"]} == {inner["id"]}
    assert (len(second["agents"]), second["parentCycleId"]) == (1, first["id"])


def test_a_message_counts_once_across_rows_files_forks_and_restarts(installed):
    installed.write(
        {".proof-replay/config.json": {"tokenMonitoring": {"sessionWarningTokens": 3000, "turnSpikeTokens": 2000}}}
    )
    agent = Agent(installed).begin()
    agent.read(SOURCE)
    add_rows(agent.transcript, usage_row("m1", output=1), "not json\n", usage_row("m1"), usage_row("m2")[:40])
    (cycle,) = agent.session()["cycles"]
    assert [entry["tokens"] for entry in cycle["interactions"]] == [390, 390, 390]

    installed.workspace.stop_daemon()
    add_rows(agent.transcript, usage_row("m2")[40:], usage_row("m3"))
    add_rows(agent.transcript.with_suffix("") / "subagents/agent-a1.jsonl", usage_row("m3"), usage_row("m4"))
    agent.stop()
    session = agent.session()
    assert list(session["tokens"].values()) == [400, 200, 80, 4000, 4680]
    (cycle,) = session["cycles"]
    assert [entry["tokenUsage"] for entry in cycle["agents"]] == [3510, 1170]
    assert (cycle["delivery"]["allocatedTokens"], cycle["delivery"]["unallocatedTokens"]) == (1170, 3510)
    assert [(alert["kind"], alert["tokens"]) for alert in session["alerts"]] == [
        ("session-warning", 3510),
        ("turn-spike", 2340),
    ]

    fork = Agent(installed).begin()
    add_rows(fork.transcript, agent.transcript.read_text(), usage_row("m5"))
    assert fork.session()["tokens"]["totalTokens"] == 1170


def test_spawns_from_before_the_attachment_are_reconstructed(installed):
    agent = Agent(installed)
    spawn = {"type": "tool_use", "id": "toolu_9", "name": "Agent", "input": {"description": "Old", "prompt": "Dig"}}
    add_rows(agent.transcript, usage_row("m1", content=[spawn]))
    folder = agent.transcript.with_suffix("") / "subagents"
    add_rows(folder / "agent-a1.jsonl", usage_row("m2"))
    (folder / "agent-a1.meta.json").write_text(json.dumps({"toolUseId": "toolu_9", "agentType": "explorer"}))
    agent.read(SOURCE)
    session = agent.session()
    _, old = session["cycles"][0]["agents"]
    assert (old["description"], old["agentType"], old["reconstructed"], old["tokenUsage"]) == (
        "Old",
        "explorer",
        True,
        1170,
    )
    assert (session["tokens"]["totalTokens"], session["cycles"][0]["tokens"]["totalTokens"]) == (2340, 0)


def test_secrets_are_masked_in_prompts_commands_output_and_replies(installed):
    secrets = [
        "ghp_" + "a1" * 18,
        "AKIA" + "B" * 16,
        "hunter2hunter2",
        "sk-ant-" + "c" * 30,
        "opensesame",
        "MIIEvQIBADAN",
    ]
    agent = Agent(installed).begin(f"Use {secrets[0]} and postgres://me:{secrets[4]}@db/x")
    agent.run(f"echo {secrets[1]}; DB_PASSWORD={secrets[2]} npm test")
    agent.write(".env", f"KEY={secrets[3]}\n")
    agent.stop(f"{secrets[3]}\n-----BEGIN RSA PRIVATE KEY-----\n{secrets[5]}\n-----END RSA PRIVATE KEY-----")
    with sqlite3.connect(installed.root / ".proof-replay/ledger.db") as ledger:
        stored = "".join(row[0] for row in ledger.execute("SELECT data FROM events"))
        stored += "".join(zlib.decompress(row[0]).decode() for row in ledger.execute("SELECT content FROM blobs"))
    assert [secret for secret in secrets if secret in stored] == []
    assert "postgres://me:[masked]@db/x" in without_tags(stored)


def test_commands_are_mapped_to_files_and_projects_and_diffs_are_bounded(installed):
    installed.write({"packages/a/package.json": {}, "packages/a/x.js": "1;\n"})
    agent = Agent(installed).begin()
    agent.run("cd packages/a && node x.js && seq 100000 > numbers.txt")
    data = {event.type: event.data for event in installed.events()}
    changed, completed = data["file.changed"], data["tool.completed"]
    assert (completed["files"], completed["projects"]) == (["packages/a/x.js"], ["packages/a"])
    assert changed["files"] == ["packages/a/numbers.txt"]
    assert 10_000 < len(changed["diff"]) < 21_000
