import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd.core.errors import UserError
from agentlearnd.core.redaction import REDACTED, Redactor
from agentlearnd.core.text.terminal import plain_text
from tests.support.secrets import KEY_BODY, KEY_LINES, SECRETS

redact = Redactor().text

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
    "unit", ["a", "token=", "token: (", "curl ", "://a:", "A1b/", "echo ", KEY_LINES[0], "mysql -p"]
)
def test_repetitive_input_ends(unit):
    """Quadratic time would run into the suite's timeout."""
    assert redact(unit * (100_000 // len(unit)) + "\nend").endswith("end")
