"""Secrets known by their own shape, or by their place in a URL or a header."""

from collections.abc import Iterable, Iterator
from typing import Any

from agentlearnd.core.redaction.values import Finder, Span, literal_part, looks_like_a_password, looks_random, unquoted

_BASE64 = "[A-Za-z0-9+/=]"
_BREAK = r"(?:\\n|\\r|[^A-Za-z0-9/=])+"  # between a key's lines: newlines, real or escaped, quotes, a diff's marks
_PRIVATE = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"

_VENDOR_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}",  # GitHub, GitLab
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",  # AWS, Google
    r"sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}|(?:gsk_|xai-|pplx-|r8_|hf_)[A-Za-z0-9]{30,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/]{20,}|sq0(?:atp|csp)-[\w-]{20,}",  # Stripe, Square
    r"xox[abeoprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|\d{8,10}:AA[\w-]{30,}",  # Slack, Telegram
    r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{20,}|rubygems_[0-9a-f]{40,}|dckr_pat_[\w-]{20,}",  # registries
    r"SG\.[\w-]{16,}\.[\w-]{16,}|SK[0-9a-f]{32}\b|key-[0-9a-f]{32}\b",  # SendGrid, Twilio, Mailgun
    r"do[opr]_v1_[0-9a-f]{40,}|shp(?:at|ca|pa|ss)_[0-9a-f]{30,}|dapi[0-9a-f]{32}|hv[sbr]\.[\w-]{20,}",
    r"(?:lin_api_|ntn_|sbp_|sb_secret_|glsa_|glc_|sntry[su]_|nfp_|figd_|pscale_(?:tkn|pw)_|tskey-|PMAK-)[\w=+/-]{24,}",
    r"ATATT[\w=-]{20,}|dp\.(?:pt|st|sa)\.[\w.-]{20,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}|\w+\.atlasv1\.[\w-]{20,}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*",  # JWT
)

_SHAPES = (
    rf"(?:\b|_|\\[nt]|%[0-9A-F]{{2}})({'|'.join(_VENDOR_TOKENS)})",
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})",
    r"""(?i);\s?pwd=([^;\s'"/][^;\s'"]*)""",
    r"/bot(\d{8,10}:[\w-]{30,})",
    r"(\$(?:2[aby]|argon2id?|apr1|[56y])\$[\w./$=,+]{20,})",  # password hashes
    # Private keys: from the first line on, back from the last, and a body that has lost both.
    rf"-----BEGIN{_PRIVATE}(?:\\n|\s)*((?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [\w, .-]+)*"
    rf"(?:(?:{_BREAK})?{_BASE64}{{16,}})+(?:{_BREAK}{_BASE64}+=|\n[ +-]*{_BASE64}+$)?)",
    rf"((?:{_BASE64}{{16,}}{_BREAK})*{_BASE64}+){_BREAK}?-----END{_PRIVATE}",
    # A password may hold a slash. Digits and a slash are a port and a path, except in a database's URL.
    r"""://[^\s/:@'"]*:([^\s/'"]+|(?:[^\s@'"\d]|\d+[A-Za-z+=_%~!*$-])[^\s@'"]*)@[\w\[$]""",
    r"""://[^\s/:@'"]+@[\w.-]+:([^\s/@'"]+)@[\w\[$]""",  # after a user who is named by an e-mail address
    r"""(?i:_proxy=|--proxy |\.proxy )["']?[^\s/:@'"]+:([^\s/'"]+)@\w""",
    r"""(?:\bjdbc:oracle:\w+:|\b(?:sqlplus|sqlldr|expdp|impdp|rman) +(?:-\w+ +)*)\w+/([^\s@/'"]+)""",
    r"""\b(?:postgres|mysql|mariadb|mssql|redis|amqp|mongodb|smtp|ftp)[\w+]*://[^\s/:@'"]*:(\d+/[^\s@'"?]*)@[\w\[$]""",
    r"\b[\w.-]+:([^\s:@/]+)@(?:tcp|unix)\(",
    r"""(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature|key|code|auth|jwt)=([^\s&'"]{12,})""",
    r"""(?i)\bauthorization\\?["']?[ \t]*[:=]>?[ \t]*\\?["']?"""
    r"""(?:bearer|basic|token|bot|apikey|negotiate) +([^\s'"\\]+)""",
    r"""(?i)\bauthorization["']?:[ \t]*["']?(?:digest|aws4-\S+|oauth) +([^\n']+)""",
    r"""(?i)\bauthorization["']?:[ \t]*["']?([^\s'"]{8,})(?:["']|$)""",
    r"""(?i)\b(?:set-)?cookie["']?:[ \t]*["']?([^\s='"]+=[^\n'"]+)""",
    r"(?i)\b(?:identified(?: with \w+)? by|(?:with|encrypted|login|(?:user|role) \S+) password"
    r"|set password(?: for \S+)? ?=) *('[^'\n]*'?)",
    r"\bmachine \S+\s+login \S+\s+password +(\S+)|\blogin \S+\s+password +(\S+)$|\b(?:requirepass|masterauth) +(\S+)",
    r"(?:^|[:|\]] +)[+-]?[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[a-z_][\w-]*:([^\s:]+)$",  # .pgpass
)

# These places hold ordinary words too.
_IF_RANDOM = (
    r"(?i)\b(?:bearer|basic|token|key|secret|password)(?: is| provided| was)?:? +['\"]?([\w.+/=~-]{16,})",
    r"://([\w.~%-]{16,})(?::x-oauth-basic|:)?@",
    rf"^[ \t+-]*({_BASE64}{{60,76}}(?:\n[ \t+-]*{_BASE64}{{60,76}})+(?:\n[ \t+-]*{_BASE64}+)?)$",
)


def secrets(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """The last group of each match."""
    for found in matches:
        if span := literal_part(text, *unquoted(text, *found.span(found.lastindex))):
            yield span


def likely_passwords(matches: Iterable[Any], text: str) -> Iterator[Span]:
    return (span for span in secrets(matches, text) if looks_like_a_password(text[slice(*span)]))


def _random_secrets(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for start, end in secrets(matches, text):
        value = "".join(text[start:end].split())
        is_list_of_digests = "\n" in text[start:end] and value == value.lower()
        if looks_random(value) and not is_list_of_digests:
            yield start, end


FINDERS: tuple[Finder, ...] = (
    *((pattern, secrets) for pattern in _SHAPES),
    *((pattern, _random_secrets) for pattern in _IF_RANDOM),
    (r"(?i)\b(?:key|token|password) provided: +([^\s.,]+)", likely_passwords),
    (r"https?://([\w.~%-]{16,})@", likely_passwords),
)
