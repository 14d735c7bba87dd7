"""The command lines that an output spells out as the remedy. They are untrusted text, and never run unseen."""

from agentlearnd.core.text.scanning import compiled, regex, scannable

MAX_SUGGESTED = 4
_MAX_CHARS = 300
_URGE = r"\b(?i:(?:re-?)?run(?:ning)?|try|use|using|execute|hint|(?:install\w*|fix\w*|it|them) (?:with|via|by))\b"
_QUOTED = rf"""{_URGE}(?: \w+){{0,2}}:? +(?:`([^`]+)[`']|"([^"]+)"|'([^']+)'|‘([^’]+)’)"""
_UNQUOTED = (
    r"(?:\b(?i:run|try|fix|with)|to \w+(?: it| them)?): +([^`'\"].*)"
    r"|[(,;:.-] ?(?i:run) ([^`'\"()]+?)(?: first| to .*)?[.)]?$"
)
_LEADS_IN = rf"(?:{_URGE}|\b(?i:to) (?:add|fix|update|install|set)\b).*:$|\b(?:[Rr]un|use|try|with|call)$"
_MARGIN = r"^\s*(?:(?:hint:|remote:|npm (?:error|ERR!)|[│║|E]) )?"
_COMMAND = r"(?:[A-Z_]+=\S* )*(?:[a-z][\w.+-]*(?= \S)|(?:\./|[\w./]*(?:bin|scripts?|tools)/)[\w./-]+)(?: .*)?"
_PROSE = r" (?:the|an?|is|are|of|to|for|with|and|or|this|that|your|it|not|again)(?: |$)|[,:;(){}]$| = |^\w+\("
_NO_REMEDY = (
    r"<[\w -]+>|\.\.\.|\[\w|\[redacted|(?:^| )(?:-{0,2}help|-h|--explain|--verbose|--stacktrace|man)(?: |$)| run$"
)


def suggested_in(lines: list[str]) -> tuple[str, ...]:
    """`lines` are redacted. A command with a blank to fill in, or one that only shows help, is left out."""
    found: list[str] = []
    is_led_in = False
    if not compiled(f"{_URGE}|[Tt]o |with:").search(scannable("\n".join(lines))):
        return ()
    for line in lines:
        text = regex(_MARGIN).sub("", line[:_MAX_CHARS]).strip()
        if not text or len(line) >= _MAX_CHARS:
            continue
        if is_led_in and _is_remedy(command := text.removeprefix("$ ")):
            found.append(command)
            continue
        is_led_in = regex(_URGE + "|[Tt]o ").search(text) is not None
        if is_led_in:
            found += ["".join(groups) for groups in regex(_QUOTED).findall(text) or regex(_UNQUOTED).findall(text)]
            is_led_in = regex(_LEADS_IN).search(text) is not None
    return tuple(dict.fromkeys(filter(_is_remedy, found)))[:MAX_SUGGESTED]


def _is_remedy(text: str) -> bool:
    is_command = regex(_COMMAND).fullmatch(text) and not regex(_PROSE).search(text)
    return bool(is_command) and not regex(_NO_REMEDY).search(text)
