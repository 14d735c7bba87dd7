"""Whether the name of a variable, flag or key says that its value is a secret."""

import re

from agentlearnd.core.redaction.values import is_path, is_placeholder, looks_like_a_password, looks_random

# What finders look for. It is wider than `is_secret_name`, which then decides.
NAME = r"[\w.-]*(?i:secret|token|pass|pw|key|cred|auth|cookie|salt|_pat|_pin|psk|mnemonic|session)[\w.-]*"
JUDGED_CHARS = 200

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = (
    r"(?:secret|token|passwor[dt]|passwd|passphrase|passcode|credentials?|_creds|_psk|mnemonic|._pwd?|^_pw"
    r"|^_pwd(?=_)|rootpw|bindpw"
    r"|(?:_|pg|ssh|store|key|db|admin|root|user|smtp|mail|require)pass|_pat|_auth|_salt|(?:store|card|sim|user|key)_pin"
    r"|(?:api|secret|access|private|signing|encryption|license|master|account|app|client|auth|deploy"
    r"|subscription)_?key)"
)
_ENDS_IN_SECRET = re.compile(
    rf"{_SECRET_WORD}(?:_(?:base|value|data|string|hash|prod|production|dev|test|staging|live|b|old|new))?$"
)
_HOLDS_SECRET_WORD = re.compile(rf"{_SECRET_WORD}(?=_)")
_ABOUT_A_SECRET = frozenset(
    """file files path dir url uri id ids name names type types kind count length len size limit env var stdin sock
    socket error exception ttl timeout expiry expires expiration lifetime age min max budget usage policy reset
    required enabled disabled mode method methods backend provider store storage manager engine endpoint host port
    region arn ref header prefix suffix field param label prompt hint format encoding algorithm alg hasher hashers
    rounds pattern re regex command cmd helper source scope scopes issuer audience version domain realm class model
    table column""".split()
)
# The same setting for someone, or for something else: `auth_user` and `pass_through` hold no secret.
_TOO_COMMON_TO_LEAD = ("_auth", "_pass", "_pat", "_salt", "_pw")
_PLAIN_KEYS = frozenset("cache sort primary foreign partition public routing object".split())
_PLAIN_VALUE = re.compile(r"v?[\d.,_]+[a-zA-Z]{0,3}|\w+://.*|.*\s.*")


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name[-80:])]


def _is_about_a_secret(words: list[str]) -> bool:
    return not words or words[-1] in _ABOUT_A_SECRET or words[0] in ("no", "max", "min", "num")


def is_secret_name(name: str) -> bool:
    """As `DB_PASSWORD`, or `PASSWORD_DB` in capitals. Not `password_file`."""
    words = _words(name)
    if _is_about_a_secret(words):
        return False
    if _ENDS_IN_SECRET.search("_" + "_".join(words)):
        return True
    return name.isupper() and _leading_secret_word(words) not in (None, *_TOO_COMMON_TO_LEAD)


def _leading_secret_word(words: list[str]) -> str | None:
    """The word in `PASSWORD_ADMIN` that others follow, unless one of those makes it a setting about a secret."""
    joined = "_" + "_".join(words)
    found = _HOLDS_SECRET_WORD.search(joined)
    return found[0] if found and _ABOUT_A_SECRET.isdisjoint(joined[found.end() :].split("_")) else None


def holds_secret(name: str, value: str, *, unexpanded: bool) -> bool:
    sample, words = value[:JUDGED_CHARS], _words(name)
    if is_placeholder(sample, unexpanded=unexpanded) or is_path(sample) or _is_about_a_secret(words):
        return False
    if _ENDS_IN_SECRET.search("_" + "_".join(words)):
        return True
    if (name.endswith("_KEY") and len(sample) >= 8) or (name.startswith("KEY_") and looks_like_a_password(sample)):
        return _PLAIN_KEYS.isdisjoint(words)
    if (leading := _leading_secret_word(words)) and not _PLAIN_VALUE.fullmatch(sample):
        is_sure = name.isupper() or leading.startswith(("passw", "passphrase"))
        if looks_like_a_password(sample) or (is_sure and leading not in _TOO_COMMON_TO_LEAD and len(sample) >= 6):
            return True
    return not {"key", "secret", "token", "password", "cookie", "session"}.isdisjoint(words) and (
        looks_random(sample) and "cache" not in words and words != ["session"]
    )
