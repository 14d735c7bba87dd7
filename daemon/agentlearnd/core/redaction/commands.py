"""Secrets known by their place in a command line."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentlearnd.core.filekinds import holds_keys, is_dotenv
from agentlearnd.core.redaction.shapes import secrets
from agentlearnd.core.redaction.values import Finder, Span, literal_part, looks_like_a_password, unquoted

_WORD = r"""("[^"\n]*"?|'[^'\n]*'?|[^\s'";|&]+)"""
_VALUE = r"""("[^"\n]*"?|'[^'\n]*'?|[^\s'";|&<>-][^\s'";|&]*)"""  # a word that is no option
_OPERAND = r"(?: +-[^\s;|&]+)* +[^\s;|&-][^\s;|&]*"
_ARGUMENTS = r"(?:[ \t]+[^\s;|&]+)*?[ \t]+"

_PLACES = (
    rf"\bcurl{_ARGUMENTS}(?:-[a-zA-Z]*[uU]|--user|--proxy-user)[ =]*"
    r"""(?:"[^":\n]*:([^"\n]+)|'[^':\n]*:([^'\n]+)|[^\s:'"]*:([^\s;|&]+))""",
    rf"""\bcurl{_ARGUMENTS}(?:-[a-zA-Z]*[uU]|--user)[ =]*["']?([\w-]{{16,}}):["']?(?:\s|$)""",
    rf"\bcurl{_ARGUMENTS}(?:-b|--cookie)[ =]+"
    r"""("[^"=\n]*=[^"\n]*"?|'[^'=\n]*=[^'\n]*'?|[\w.-]+=\S+)""",
    rf"\b(?:mysql\w*|mariadb[\w-]*|7z[ar]?|unrar){_ARGUMENTS}-p{_WORD}",
    r"""\b(?:mysql|mariadb)[^\n]*?, ['"]-p([^'"\n]+)['"]""",
    rf"\bsshpass[ \t]+-p[ \t]*{_WORD}",
    rf"\b(?:(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf) login|mongo\w*|twine){_ARGUMENTS}-p[ =]+{_WORD}",
    rf"\b(?:redis|valkey)-cli{_ARGUMENTS}(?:-a|AUTH|auth) +{_WORD}",
    rf"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub){_ARGUMENTS}-P +{_WORD}",
    rf"\bldap[a-z]+{_ARGUMENTS}-w +{_WORD}",
    rf"\b(?:ssh-keygen{_ARGUMENTS}-[NP]|openssl{_ARGUMENTS}-k|gh secret set{_ARGUMENTS}(?:-b|--body))[ =]+{_WORD}",
    rf"\bhtpasswd +-\w*b\w*(?: +-\w+)* +\S+ +\S+ +{_WORD}",
    rf"\b(?:cargo|vault) login +([^\s-]\S{{7,}})|-pass(?:in|out|word)? +pass:{_WORD}",
    rf"\b(?:echo|printf)(?: +-\w+| +['\"]?%s(?:\\n)?['\"]?)* +{_WORD} *\|[^\n|;]*"
    r"(?:--password-stdin|--with-token|sudo +-\w*S|chpasswd|--passphrase-fd|secret (?:set|create|put))",
    rf"(?:--password-stdin|--with-token|sudo +-\w*S)\b[^\n|;<]*<<< *{_WORD}",
    rf"\b(?:cqlsh|useradd|usermod|xfreerdp|ipmitool|influx|neo4j|cypher-shell|jfrog|mssql-cli){_ARGUMENTS}-p +{_VALUE}",
    rf"\b(?:nuget (?:push|delete){_ARGUMENTS}-k|doctl{_ARGUMENTS}-t|security add-\S+{_ARGUMENTS}-w) +{_VALUE}",
    rf"\b(?:secrets? set|put-parameter){_ARGUMENTS}--value[ =]+{_WORD}|--oauth2-bearer[ =]+{_WORD}",
    rf"\b(?:smbclient|rpcclient|lftp|https?|xh){_ARGUMENTS}(?:-[Uua]|--auth|--user)[ =]+[^\s%,:]+[%,:]([^\s'\x22;|&]+)",
    rf"\b(?:ngrok(?: config)? (?:add-)?authtoken|snyk auth|wandb login|nuget setapikey|encrypt_string) +{_VALUE}",
    rf"\b(?:mysqladmin|nmcli){_ARGUMENTS}password +{_VALUE}",
    rf"\b(?:user-secrets set|rabbitmqctl (?:add_user|change_password)|secrets? (?:set|put)){_OPERAND} +{_VALUE}",
    rf"\bconfig set +--secret{_OPERAND} +{_VALUE}|\bconfig set{_OPERAND} +{_VALUE} +--secret\b",
    rf"\bconfig(?: set)?(?: +-[\w-]+)* +(?:http-basic\.\S+ +\S+|[\w-]*(?:token|oauth|bearer)\.\S+) +{_VALUE}",
    r"\bbundle config(?: set)?(?: +-[\w-]+)* +\S+\.\S+ +[^\s:/]+:([^\s/]\S*)",
    rf"\bmc (?:alias set|config host add) +\S+ +\S+ +\S+ +{_VALUE}",
    rf"\bsecrets? (?:set|put|create)\b[^\n|;<]*<<< *{_WORD}",
)
# Each `NAME=VALUE` that follows one of these is a secret.
_STORES_SECRETS = r"\b(?:secrets? (?:set|create)|create secret|vault (?:kv (?:put|patch)|write))( [^\n;|&]*)"
_PAIR = re.compile(r"""(?:\s|--from-literal=)["']?\w[\w.-]{0,80}=("[^"]*"|'[^']*'|[^\s@"'][^\s"']*)""")

_INTO = r"(?:>>?|\| *(?:sudo +)?tee(?: +-\w+)*)"
_FILE = r"""["']?([^\s'";|&<>]+)"""
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*["'\\]?(\w+)""")
_SETTING = re.compile(r"""\w=["']?([^\s"']+)""")


def _pairs(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        for pair in _PAIR.finditer(text, *found.span(1)):
            yield from filter(None, [literal_part(text, *unquoted(text, *pair.span(1)))])


def _written(text: str, content: Span, path: str) -> Iterator[Span]:
    """The lines of a `.env` file are often the whole fix, so there only what looks like a password goes."""
    if holds_keys(path):
        yield from filter(None, [literal_part(text, *content)])
    elif is_dotenv(path):
        yield from (value.span(1) for value in _SETTING.finditer(text, *content) if looks_like_a_password(value[1]))


def _typed_into_files(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        content, file = (found.span(1), found.span(2)) if found.start(1) >= 0 else (found.span(4), found.span(3))
        yield from _written(text, unquoted(text, *content), text[slice(*file)])


def _here_documents(matches: Iterable[Any], text: str) -> Iterator[Span]:
    done = 0
    for found in list(matches):
        line = text[slice(*found.span())]
        if found.start() < done or not (opening := _HEREDOC.search(line)):
            continue
        closing = re.compile(rf"\n\t*{opening[1]}\r?$", re.M).search(text, found.end())
        if paths := [path for path in re.findall(rf"(?:>|\btee(?: +-\w+)*) *{_FILE}", line) if path != "/dev/null"]:
            done = closing.start() if closing else len(text)
            yield from _written(text, (found.end() + 1, done), paths[0])
        elif closing is None:
            return


FINDERS: tuple[Finder, ...] = (
    *((pattern, secrets) for pattern in _PLACES),
    (_STORES_SECRETS, _pairs),
    (
        rf"""\b(?:echo|printf?)(?: +-[\w-]+| +['"]?%s(?:\\n)?['"]?)* +("[^"]*"|'[^']*'|[^\n;&|<>]*[^\s;&|<>]) *"""
        rf"(?:\| *base64[^\n;&|>]*)?{_INTO} *{_FILE}|(?:>|\btee) *{_FILE} *<<< *{_WORD}",
        _typed_into_files,
    ),
    (rf"\bsed +-i\S*(?: +-\w+| +'')* +{_WORD} +{_FILE}", _typed_into_files),
    (r"\b(?:cat|tee)\b[^\n]*<<[^\n]*", _here_documents),
)
