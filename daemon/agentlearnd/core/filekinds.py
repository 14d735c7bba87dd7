"""What a file is, judged from its path."""

import posixpath
import re

from agentlearnd.core.tools import ecosystem_of_file

_PROSE = re.compile(r"\.(md|rst|adoc|org)$|(^|/)(readme|changelog|notes|todo|license|authors|contributing)[^/]*$", re.I)
_SETTINGS = re.compile(
    r"\.(toml|ini|cfg|conf|config|json|jsonc|ya?ml|xml|properties|env|mk|tfvars|hcl|cabal|rockspec|nimble|csproj)$"
    r"|(^|/)(\.[^/]+|[A-Za-z]*[fF]ile(\.[\w.]+)?|dune(-project)?|mix\.exs|DESCRIPTION|BUILD|WORKSPACE)$"
)
_CODE = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|rs|go|[ch](c|h|pp|xx)?|mm?|java|kts?|scala|groovy|cljs?|rb|php|p[lm]|t|lua|cs|fs"
    r"|swift|dart|zig|nim|exs?|[eh]rl|hs|mli?|scm|rkt|lisp|el|jl|r|f(90|95)?|asm|s|tcl|awk|(ba|z)?sh|fish|bats"
    r"|s?css|html?|md|rst|tex)$"
)
_TEST = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)test_[^/]*$|([._-](test|spec)|[a-z]Tests?)\.\w+$")
_LOCK = re.compile(r"(^|[./-])lock(\.(json|ya?ml|hcl))?$|\.lockb$|(^|/)go\.sum$")
_LITTER = re.compile(
    r"\.(log|pid|tmp|bak|orig|rej|sw[a-p]|pyc|o|class|tsbuildinfo)$|~$|_history$"
    r"|(^|/)(\.DS_Store|\.coverage|\.gitignore|nohup\.out|agentlearnd\.[^/]*)$"
)
# Tools fill these folders, and a project does not always ignore them.
TOOL_FOLDERS = frozenset(
    ".git .hg .svn .agentlearnd .idea .vscode .claude .venv venv node_modules __pycache__ .pytest_cache .mypy_cache "
    ".ruff_cache .hypothesis .tox .cache .gradle .terraform .next target _build CMakeFiles".split()
)
_DOTENV = re.compile(r"(^|/)\.env[^/]*$|\.env$")
_KEYS = re.compile(
    r"\.(pem|key|p8|p12|pfx|ppk|jks|keystore|gpg|asc|age|kdbx|keytab|tfstate|ovpn)$"
    r"|(^|/)(id_[a-z0-9]+|[._]?(netrc|pgpass|htpasswd|authinfo)|[^/]*(secret|credential)[^/]*)$"
    r"|(^|/)(\.?(secrets?|credentials|creds)|\.ssh|\.gnupg|\.keys|\.password-store)/",
    re.I,
)
# In the name of a program these words are only its subject, as in `token.py`.
_KEYS_UNLESS_SOURCE = re.compile(
    r"(^|[/._-])(tokens?|\w*token|\w*(pass(word|wd|phrase)s?)|(db|vault|ssh)?pass|pwd?|creds|(api|private)?keys?|keyfile"
    r"|auth|cookies?|mnemonic|pat|psk)([._-][^/]*)?$|(^|/)(keys|tokens|passwords)/[^/]+$",
    re.I,
)


def is_prose(path: str) -> bool:
    return _PROSE.search(path) is not None


def is_settings(path: str) -> bool:
    ecosystem = ecosystem_of_file(path)
    return _SETTINGS.search(path) is not None or (ecosystem is not None and ecosystem.has_manifest(path))


def is_source(path: str) -> bool:
    """Code, where an edit is a one-off and not set-up that someone else will need too."""
    return _CODE.search(path.lower()) is not None and not is_settings(path)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_lock(path: str) -> bool:
    return _LOCK.search(path) is not None


def is_litter(path: str) -> bool:
    """A by-product, whose changes fix nothing."""
    folders = posixpath.dirname(path).split("/")
    return _LITTER.search(path) is not None or any(
        name in TOOL_FOLDERS or name.endswith(".egg-info") for name in folders
    )


def is_dotenv(path: str) -> bool:
    return _DOTENV.search(path) is not None


def holds_keys(path: str) -> bool:
    """No part of its content may be kept."""
    if _KEYS.search(path):
        return True
    return _CODE.search(path.lower()) is None and _KEYS_UNLESS_SOURCE.search(path[-200:]) is not None
