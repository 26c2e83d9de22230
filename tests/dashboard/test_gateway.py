import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from support.browser import served


def ask(address, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse()


def test_only_the_token_from_this_machines_own_page_gets_in(started):
    with served(started) as address:
        token = address.partition("token=")[2]
        bearer = {"Authorization": f"Bearer {token}"}
        assert b"proof-replay serve" in ask(address, "/").read()
        for path in ("/", "/?token=wrong", "/api/events", f"/api/events?token={token}", "/app.js", "/api/stream"):
            assert ask(address, path).status == 401
        cookie = ask(address, f"/?token={token}").getheader("set-cookie")
        assert "HttpOnly" in cookie
        page = ask(address, "/", Cookie=cookie.partition(";")[0])
        assert (page.status, page.getheader("content-security-policy")[:18]) == (200, "default-src 'none'")
        for foreign in ({"Host": "example.invalid"}, {"Origin": "http://localhost:1"}, {"Sec_Fetch_Site": "same-site"}):
            assert ask(address, "/api/events", **bearer, **foreign).status == 403
        assert ask(address, "/rpc/Sessions/ListRuns", "POST", **bearer).status == 200
        assert ask(address, "/rpc/Proof/FinishRun", "POST", **bearer).status == 404
        assert ask(address, "/../guard.py", **bearer).status == 404
        busy = started.cli("serve", "--port", str(urlsplit(address).port), expect=1)
        assert "already in use): choose another with --port [port-busy]" in busy.stderr
    with served(started) as again:
        assert again.endswith(token)


def test_the_npm_tools_routes_answer(fixed):
    with served(fixed, "--no-auth") as address:

        def get(path):
            return json.load(ask(address, f"/api/{path}"))

        run = get("runs")[0]
        assert (run["prompt"], run["status"]) == ("Fix the fee", "running")
        assert get("health")["ok"]
        assert get("config")["proofPolicy"]["requireChange"]
        assert "lateFee" in [node["label"] for node in get("graph")["nodes"]]
        assert get(f"proof?runId={run['id']}")["passed"]
        assert get("sessions") == [get(f"session?id={run['sessionId']}")]
        assert ask(address, "/api/proof?runId=run_none").status == 404
        assert ask(address, "/api/stream?after=x").status == 400
        events = get(f"events?runId={run['id']}")
        stream = ask(address, f"/api/stream?after={events[-2]['seq']}&runId={run['id']}")
        lines = [stream.readline().decode().strip() for _ in range(5)]
        assert lines[2:4] == [f"id: {events[-1]['seq']}", "event: proof-event"]
        assert json.loads(lines[4].removeprefix("data: ")) == events[-1]
