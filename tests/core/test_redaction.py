from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd.core.errors import UserError
from agentlearnd.core.filekinds import holds_keys
from agentlearnd.core.redaction import REDACTED, Redactor
from agentlearnd.core.text.terminal import plain_text
from tests.support.secrets import KEY_BODY, KEY_LINES, SECRETS

redact = Redactor().text
PLACES = Path(__file__).with_name("secret_places.txt")

READABLE = """\
KeyError: 'API_TOKEN'
SyntaxError: unexpected token: ')'
Unexpected token: 'export'
FATAL:  password authentication failed for user "app"
    token = next(tokens)
    self.token = token
                    self.token = nextchar
        token = lookahead
const token = lexer.current;
mysql -p"$password" shop; deploy --token $fresh --password '$db_password'
GET http://localhost:8080/users/bob@example.com postgres://db:5432/shop?user=me@corp
    client = Client(token=token, password=self.password)
    password = os.environ["DB_PASSWORD"]
def login(password: str, token: Optional[str] = None):
deploy --token $TOKEN --password "${DB_PASSWORD}"
error: --token is required
login: password: incorrect
usage: deploy [-h] --password PASSWORD
./deploy.sh: line 3: API_TOKEN: unbound variable
./deploy.sh: line 3: API_TOKEN: parameter null or not set
error: invalid token: signature has expired
HEAD is now at 9fceb02d0ae598e95dc970b74767f19372d61af8
image@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
export GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json PWD=/home/me TOKEN_FILE=token.txt
max_tokens=4096 TOKENIZERS_PARALLELISM=false
git clone ssh://git@example.com:2222/team/shop.git git@example.com:team/shop.git
GET http://localhost:4873/@scope/name@1.2.3
mysql -u root -p shop; mkdir -p build; docker run -p 8080:80 -u 1000:1000 nginx
--- PASS: TestLogin (0.00s)
PASS: test_login
# pass 12
tests/test_auth.py::test_token PASSED
src/token.rs:12:5: expected `Token::Comma`
docker login --password-stdin registry.example.com
npm ERR! Missing script: "task-runner-configuration-check"
error: Missing API key: set OPENAI_API_KEY first
sort --key 2 names.txt
TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12 SECRET_BACKEND=keyring TOKEN_BUDGET_DAILY=200k AUTH_USER=deployer
token_kind = "identifier"; password_label = "Password"
token = request.headers.get("Authorization").split(" ")[1]
password = getpass("Password: ")
password = os.environ.get("DB_PASSWORD", "")
client = Client(token=token, region=region or "eu-west-1")
fields = ("password", "email"); validate("password", "required")
error: missing 'API_TOKEN', 'DATABASE_URL'
if isinstance(key, (Ed25519PrivateKey, Ed448PrivateKey)):
DB_PASSWORD=${DB_PASSWORD:?must be set} PORT=${PORT:-8080} TOKEN_PATH=${TOKEN_PATH:-/run/token}
Command '['mysql', '-u', 'root', '-p', '--port', '3306']' returned non-zero exit status 1.
echo 3.11.7 > .python-version; echo DATABASE_URL=postgres://localhost/shop >> .env; echo "$KEY" > master.key
kubectl create secret generic db --from-file=password=./password.txt --namespace=shop
poetry config virtualenvs.in-project true; gh secret set DB < db.txt
""".splitlines()


@pytest.mark.parametrize("planted", SECRETS, ids=lambda planted: planted.kind)
def test_a_secret_goes_even_when_colours_split_it(planted):
    coloured = planted.line.replace(planted.secret, f"{planted.secret[:5]}\x1b[1;31m{planted.secret[5:]}\x1b[0m")
    clean = redact(plain_text(f"before\n{coloured}\nand after"))
    assert planted.secret[-8:] not in clean
    assert REDACTED in clean
    assert clean.startswith("before\n")
    assert clean.endswith("\nand after")
    assert redact(clean) == clean


@pytest.mark.parametrize("prefix", ["error: rejected: ", "web-1  | ", "[ERROR] "])
def test_a_secret_goes_behind_a_prefix(prefix):
    assert [planted.kind for planted in SECRETS if planted.secret[-8:] in redact(prefix + planted.line)] == []


def test_each_place_of_a_secret():
    sure, unsure = (part.splitlines()[1:] for part in PLACES.read_text(encoding="utf-8").split("\n\n"))
    planted = [(line, "purplewombat") for line in sure] + [(line, "Purple4wombat2abc") for line in sure + unsure]
    for line_end in ("\n", "\r\n"):
        texts = [(line.replace("⏎", line_end).replace("§", secret), secret) for line, secret in planted]
        assert [text for text, secret in texts if secret in redact(text)] == []


def test_a_block_goes_and_what_follows_it_stays():
    text = "db:\n  password: |\n    one\n    two\n  host: db1\nsecrets:\n  db:\n    file: ./db.txt\n"
    assert redact(text) == text.replace("one", REDACTED).replace("two", REDACTED)


def test_files_that_hold_keys():
    keys = "secrets/db.txt a/.Secrets/db token.txt .vault_pass config/api_key github-token.json passwords.yml keys/db"
    others = "token.py auth.ts password_reset.html keyboard.json monkey.toml compass.yml tokenizer.json package.json"
    assert [path for path in f"{keys} {others}".split() if holds_keys(path)] == keys.split()


@pytest.mark.parametrize("line", READABLE)
def test_ordinary_text_stays(line):
    assert redact(line) == line


@pytest.mark.parametrize("prefix", ["", "+", "-", "    "])
@pytest.mark.parametrize("part", [slice(None), slice(2), slice(5), slice(2, None), slice(4, None), slice(1, 4)])
def test_any_part_of_a_private_key_goes(prefix, part):
    clean = redact("\n".join(prefix + line for line in KEY_LINES[part]) + "\nerror: bad key")
    assert not [line for line in KEY_BODY if line[:10] in clean]
    assert clean.endswith("\nerror: bad key")
    assert clean.count("\n") == len(KEY_LINES[part])


def test_only_the_secret_goes():
    assert redact("é postgres://app:p@ss@db/shop") == f"é postgres://app:{REDACTED}@db/shop"
    assert redact("Password=abc;Encrypt=true") == f"Password={REDACTED};Encrypt=true"
    assert redact('A_TOKEN="a b" make') == f'A_TOKEN="{REDACTED}" make'


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("API_TOKEN", "abc", REDACTED),
        ("dbPassword", "two words", REDACTED),
        ("DATABASE_URL", "postgres://app:abc@db/shop", f"postgres://app:{REDACTED}@db/shop"),
        ("SSH_AUTH_SOCK", "/tmp/agent.1", "/tmp/agent.1"),
        ("NODE_OPTIONS", "--openssl-legacy-provider", "--openssl-legacy-provider"),
        ("API_TOKEN", "", ""),
        ("DB_PASSWORD", "$lower", REDACTED),
    ],
)
def test_values(name, value, kept):
    assert Redactor().value(name, value) == kept


def test_extra_patterns():
    redactor = Redactor((r"acme-\d+", r"PIN=(?P<secret>\d+)", "act"))
    assert redactor.text("é acme-12 PIN=34") == f"é {REDACTED} PIN={REDACTED}"
    assert redactor.value("PIN", "34") == REDACTED
    with pytest.raises(UserError, match="not a valid"):
        Redactor(("(",))


PIECES = ["token", "password", "=", ": ", " ", "\n", '"', "'", "\\", "--", "://", "@", "a1b2c3", REDACTED, ";", "]"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES + [planted.line for planted in SECRETS[::6]]), max_size=14).map("".join))
def test_redaction_is_idempotent(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "unit",
    ["a", "token=", "token: (", "curl ", "://a:", "A1b/", "echo ", KEY_LINES[0], "mysql -p", "'a', ", "cat <<A\n"],
)
def test_repetitive_input_ends(unit):
    """Quadratic time would run into the suite's timeout."""
    assert redact(unit * (100_000 // len(unit)) + "\nend").endswith("end")
