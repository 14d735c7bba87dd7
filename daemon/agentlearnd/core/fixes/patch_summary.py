"""Says in a few words what an edit changed."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from agentlearnd.core.fixes.patches import changed_lines
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.fixes.steps import Hunk
from agentlearnd.core.redaction import REDACTED

MAX_LISTED = 3
# A quoted value may run over several lines, and the last line of a key looks like a name: `c2VjcmV0=`.
_DOTENV_LINE = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=(?!=)([ \t]*(?:"(?:[^"\\]|\\[\s\S])*+"|'[^']*+')?.*)$""", re.M
)


def summarise(path: str, before: str, after: str, hunks: Sequence[Hunk]) -> str:
    if before != after and before.replace("\r\n", "\n") == after.replace("\r\n", "\n"):
        return "convert the line ends to " + ("CRLF" if "\r\n" in after else "LF")
    if before.removeprefix("\ufeff") == after != before:
        return "remove the byte order mark"
    return _changed_settings(path, before, after) or _changed_text(hunks)


def dotenv_names_only(text: str) -> str:
    return "".join(f"{name}={REDACTED}\n" for name, _ in _DOTENV_LINE.findall(text))


def summarise_dotenv(before: str, after: str) -> str:
    """Names only. A value that was redacted to outlive a restart is taken to be unchanged."""
    old, new = dict(_DOTENV_LINE.findall(before)), dict(_DOTENV_LINE.findall(after))
    changed = [name for name in new if old.get(name) not in (new[name], REDACTED)]
    gone = [name for name in old if name not in new]
    return ", ".join(f"{verb} {_listed(names)}" for verb, names in (("set", changed), ("remove", gone)) if names)


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:MAX_LISTED]) + (f" and {len(items) - MAX_LISTED} more" if len(items) > MAX_LISTED else "")


def _changed_settings(path: str, before: str, after: str) -> str:
    if not before or not path.endswith((".json", ".toml")):
        return ""
    parse = json.loads if path.endswith(".json") else tomllib.loads
    try:
        old, new = dict(_leaves(parse(before))), dict(_leaves(parse(after)))
    except (ValueError, RecursionError):
        return ""
    changes = [_setting(key, old.get(key), value) for key, value in new.items() if key not in old or old[key] != value]
    return _listed(changes + [f'remove "{key}"' for key in old if key not in new and f"{key}." not in " ".join(new)])


def _setting(key: str, old: Any, new: Any) -> str:
    if isinstance(old, list) and isinstance(new, list) and old and all(item in new for item in old):
        return f'add {_json([item for item in new if item not in old])[1:-1]} to "{key}"'
    return f'set "{key}" to {_json(new)}'


def _json(value: Any) -> str:
    return clip(json.dumps(value, default=str, ensure_ascii=False), 100)


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, item in value.items():
        yield from _leaves(item, f"{key}.{name}" if key else name)


def _changed_text(hunks: Sequence[Hunk]) -> str:
    removed, added = ([line for line in lines if line.strip()] for lines in changed_lines(hunks))
    if removed and [line.strip() for line in removed] == [line.strip() for line in added]:
        how = "with a tab" if added[0].startswith("\t") else f"by {len(added[0]) - len(added[0].lstrip())} spaces"
        return f"indent {_quoted(added[:1])} {how}"
    if len(removed) == len(added) == 1:
        old, new = _around_difference(removed[0].strip(), added[0].strip())
        return f"change `{old}` to `{new}`"
    if removed and added:
        return f"replace {_quoted(removed[:1])}{' …' * (len(removed) > 1)} with {_quoted(added)}"
    return f"add {_quoted(added)}" if added else f"remove {_quoted(removed)}" if removed else ""


def _quoted(lines: Sequence[str]) -> str:
    return "`" + clip(" ".join(line.strip() for line in lines), 140) + "`"


def _around_difference(old: str, new: str) -> tuple[str, str]:
    """Long lines are cut down to the part where they differ."""
    first = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = 0 if max(len(old), len(new)) <= 100 else max(first - 25, 0)
    return "…" * bool(start) + clip(old[start:], 100), "…" * bool(start) + clip(new[start:], 120)
