import base64
import json
import random

import pytest

from proof_replay_hook.masking import (
    holds_secrets,
    masked,
    masked_json,
    masked_payload,
    masked_words,
    shown,
    without_tags,
)
from support import fees
from support.rules.world import World

pytestmark = pytest.mark.unit

RANDOM = base64.b64encode(random.Random(1).randbytes(120), b"Qx").decode()
BODY = [RANDOM[:64], RANDOM[64:128], RANDOM[128:138] + "=="]
BEGIN, END = "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("deploy --token @ now", "abcd1234"),
        ("deploy --auth-token   @", "abcd1234"),
        ("deploy --clientSecret=@; ls", "abcd1234"),
        ("echo $(deploy --token @)", "abcd1234"),
        ("psql --db-password '@' x", "in two words"),
        ('psql --password "@" x', "in two words"),
        ("deploy --api-key \\\n  @", "abcd1234"),
        ("npm config set //example.invalid/:_authToken @", "abcd1234"),
        ("//example.invalid/:_authToken=@", "abcd1234"),
        ("DB_PASSWORD=@ npm test", "opensesame"),
        ("export SMTP_PASS='@'", "opensesame"),
        ("STRIPE_KEY=@\nCACHE_KEY=v2-dependencies-linux", RANDOM[:24]),
        ("aws_secret_access_key = @", RANDOM[:40]),
        ("curl -u me:@ https://example.invalid", "opensesame"),
        ("curl -H 'Authorization: Bearer @'", RANDOM[:30]),
        ("Authorization: token @", RANDOM[:30]),
        ("https://example.invalid/?access_token=@&page=2", RANDOM[:30]),
        ('const apiKey = "@";', RANDOM[:32]),
        ('{ password: "@", user: "me" }', "correct-horse-battery"),
        ('{ password: "@" }', "Password1"),
        ('{\\"client_secret\\": \\"@\\"}', RANDOM[:20]),
        ("db:\n  password: @\n  port: 5432", "hunter2hunter2"),
        ("Use @, please", "ghp_" + RANDOM[:36]),
        ("Use @, please", "ghp_" + "a" * 36),
        ("\x1b[32m@\x1b[0m", "github_pat_" + RANDOM[:22] + "_" + RANDOM[22:81]),
        ('"line\\n@"', "sk-ant-api03-" + RANDOM[:90]),
        ("Größe İ @", "npm_" + RANDOM[:36]),
        ("@", "SG." + RANDOM[:22] + "." + RANDOM[22:65]),
        ("https://@", "hooks.slack.com/services/T0000/B0000/" + RANDOM[:24]),
        ("cookie @;", f"eyJ{RANDOM[:20]}.eyJ{RANDOM[20:60]}.{RANDOM[60:100]}"),
    ],
)
def test_a_secret_goes_and_nothing_else(template, secret):
    text = template.replace("@", secret)
    assert shown(text) == template.replace("@", "[masked]")
    assert masked(masked(text)) == masked(text)
    assert json.loads(masked_json(json.dumps({"text": text}))) == {"text": masked(text)}


def test_only_the_password_of_a_url_goes():
    assert shown("postgres://me:opensesame@db/x") == "postgres://me:[masked]@db/x"


@pytest.mark.parametrize(
    "line",
    [
        'deploy --token "$TOKEN"',
        "deploy --token --verbose",
        "login --with-token <token.txt",
        "ask --max-tokens 4096 --token-file secrets.txt --no-password test/a.js",
        "docker run -u 1000:1000 image",
        "SHOW_TOKEN=true PWD=/home/me/project npm_config_user_agent_of_the_installer=1",
        '{ token: "access_token", refreshToken: "oauth2RefreshToken", apiKey: "X-Api-Key" }',
        '{ password: "current-password", secret: "${vars.secret}", key: "a8f5f167f44f4964e6c998dee827110c" }',
        "const token = request.headers.authorization2; let password: PasswordField;",
        "exports.TOKEN=void 0;var SECRET=readSecret(),API_KEY=process.env.API_KEY",
        f'if (pem.startsWith("{BEGIN}")) return parse(pem);\nthrow new Error("no key");',
        f'const pem = "{BEGIN}\\n" + body + "\\n{END}";',
        "`postgres://${user}:${password}@${host}` or postgres://user:password@host",
        "Bearer authentication needs src/sk-button-component-group.ts and task-0123456789abcdef01234567",
    ],
)
def test_what_is_no_secret_stays(line):
    assert masked(line) == line


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", '\\n" +\n  "', "\n    12\t", "\n# "])
@pytest.mark.parametrize("ending", [[END, "Then more."], []])
def test_a_private_key_loses_its_body_however_it_is_quoted(joint, ending):
    text = joint.join([BEGIN, *BODY, *ending])
    assert shown(text) == joint.join([BEGIN, *["[masked]"] * 3, *ending])
    assert json.loads(masked_json(json.dumps([text]))) == [masked(text)]


def test_a_secret_is_told_by_the_word_before_it():
    words = ["deploy", "--token", "abc", "--password", "two words", "--secret", "--dry", "--token=abcd1234", "a.js"]
    expected = "deploy --token [masked] --password [masked] --secret --dry --token=[masked] a.js"
    assert list(map(without_tags, masked_words(words))) == expected.split()
    assert tuple(json.loads(masked_json(json.dumps(words)))) == masked_words(words)


def test_a_command_is_masked_alike_as_a_line_and_as_words_and_stays_apart_from_others():
    lines = ["node e2e.js --token expired", "node e2e.js --token renewed"]
    assert [masked(line) for line in lines] == [" ".join(masked_words(line.split())) for line in lines]
    assert len(set(map(masked, lines))) == 2


def test_json_keeps_all_but_its_secrets():
    path = f"fixtures/ghp_{RANDOM[:36]}.json"
    document = '{ "n": 1e999, "password" : "%s", "file_path": "%s", "cut": "\\ud83d'
    assert without_tags(masked_json(document % ("hunter22", path), keeps_places=True)) == document % ("[masked]", path)


@pytest.mark.parametrize(
    "piece", ["token=", "TOKEN='", "--token ", "sk-", "eyJ", "://a", "\\", '"', BEGIN, "bearer a", 'key:"', "a/", "-u "]
)
def test_a_long_repetition_comes_to_an_end(piece):
    """In quadratic time, each of these would take hours."""
    text = piece * (200_000 // len(piece))
    assert shown(text + "\nAPI_TOKEN=abcd1234").endswith("[masked]")
    assert "abcd1234" not in masked_payload(json.dumps([text, ".env", "ANY=abcd1234"]))
    assert "abcd1234" not in masked_json(json.dumps([text, "API_TOKEN=abcd1234"]))


def test_files_of_secrets_are_known_by_name():
    assert all(map(holds_secrets, [".env", "a/.env.local", "prod.env", ".dev.vars", "a/.dev.vars.staging", "tls.key"]))
    assert not any(map(holds_secrets, ["env.ts", "jest.env.js", "src/env/index.js", "id_rsa.pub", "key"]))


@pytest.mark.parametrize(
    ("given", "spooled"),
    [
        ({"file_path": "/a/.env", "new_string": "opensesame"}, {"file_path": "/a/.env", "new_string": "[masked]"}),
        (
            {"file_path": "a.js", "originalFile": f"ghp_{RANDOM[:36]}"},
            {"file_path": "a.js", "originalFile": "[masked]"},
        ),
        (
            {"command": "CI=1 tee .dev.vars <<E\nA='two words'\nE", "stdout": "a/.env:3:export B=b\n  1\tC = c"},
            {
                "command": "CI=1 tee .dev.vars <<E\nA=[masked]\nE",
                "stdout": "a/.env:3:export B=[masked]\n  1\tC = [masked]",
            },
        ),
        ({"command": "node a.js process.env", "stdout": "total=42"}, None),
    ],
)
def test_a_payload_quotes_no_file_of_secrets(given, spooled):
    assert json.loads(without_tags(masked_payload(json.dumps(given)))) == (spooled or given)


def test_a_recorded_command_is_stored_without_its_token():
    with World(fees.FILES) as world:
        world.session.prompt("Fix the fee")
        with world.person.running("node e2e.js --token opensesame"):
            pass
        with world.session.running("npm test -- --password opensesame") as command:
            command.programs.append(("node e2e.js --password opensesame", "", 0, []))
        stored = b"".join(path.read_bytes() for path in world.root.glob(".proof-replay/ledger.db*"))
    assert b"opensesame" not in stored
    assert b'"--token","[masked:' in stored
    assert b'"--password","[masked:' in stored
