"""Says in a few words what an edit changed, starting with the change that has most to do with the error."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.redaction import REDACTED
from agentlearnd.core.text.diffing import differences
from agentlearnd.core.text.wording import counted

MAX_LISTED = 3
MAX_SUMMARY_CHARS = 200
MAX_WEIGHED_CHANGES = 200
# A quoted value may run over several lines, and the last line of a key looks like a name: `c2VjcmV0=`.
_DOTENV_LINE = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=(?!=)([ \t]*(?:"(?:[^"\\]|\\[\s\S])*+"|'[^']*+')?.*)$""", re.M
)
_COMMENT = re.compile(r"\s*(?:(?:#|//+|--|;+|/?\*+/?|<!--)(?:\s.*)?)?")

Passage = tuple[str, str]  # a file, or a part of it, before and after
Relevance = Callable[[str], int]  # how much a text has to do with the error


class _Change(NamedTuple):
    """What happened in one place."""

    removed: list[str]
    added: list[str]


def summarise(path: str, passages: Sequence[Passage], relevance: Relevance = lambda _: 0) -> str:
    """Empty only if nothing changed."""
    if len(passages) == 1:
        before, after = passages[0]
        if summary := _changed_form(before, after) or _changed_settings(path, before, after, relevance):
            return summary
    changes = [change for passage in passages for change in _changes(*passage)]
    return _changed_text(changes, relevance) if changes else ""


def summarise_secret_change(raw: Passage, redacted: Passage) -> str:
    """For an edit of which redaction left no trace. Redaction keeps each line in its place."""
    lines = redacted[1].split("\n")
    changes = differences(raw[0].split("\n"), raw[1].split("\n"))
    shown = [line for change in changes for line in lines[change.new_start : change.new_end]]
    return f"put the right secret in {_quoted(shown[:1])}" if shown else ""


def dotenv_names_only(text: str) -> str:
    return "".join(f"{name}={REDACTED}\n" for name, _ in _DOTENV_LINE.findall(text))


def summarise_dotenv(before: str, after: str, relevance: Relevance = lambda _: 0) -> str:
    """Names only. A value that was redacted to outlive a restart is taken to be unchanged."""
    old, new = dict(_DOTENV_LINE.findall(before)), dict(_DOTENV_LINE.findall(after))
    changed = [name for name in new if old.get(name) not in (new[name], REDACTED)]
    gone = [name for name in old if name not in new]
    lists = (("set", changed), ("remove", gone))
    return ", ".join(f"{verb} {_listed(names, relevance)}" for verb, names in lists if names)


def _listed(items: Sequence[str], relevance: Relevance) -> str:
    first = sorted(items[:MAX_WEIGHED_CHANGES], key=relevance, reverse=True)[:MAX_LISTED]
    return ", ".join(first) + (f" and {len(items) - MAX_LISTED} more" if len(items) > MAX_LISTED else "")


def _changed_form(before: str, after: str) -> str:
    if before == after:
        return ""
    if before.replace("\r\n", "\n") == after.replace("\r\n", "\n"):
        return "convert the line ends to " + ("CRLF" if "\r\n" in after else "LF")
    if before.removeprefix("\ufeff") == after:
        return "remove the byte order mark"
    if before.rstrip("\r\n") == after.rstrip("\r\n"):
        return "end it with a line break" if len(after) > len(before) else "remove the line break at its end"
    return ""


def _changed_settings(path: str, before: str, after: str, relevance: Relevance) -> str:
    if not before or not path.endswith((".json", ".toml")):
        return ""
    parse = json.loads if path.endswith(".json") else tomllib.loads
    try:
        old, new = dict(_leaves(parse(before))), dict(_leaves(parse(after)))
    except (ValueError, RecursionError):
        return ""
    changes = [_setting(key, old.get(key), value) for key, value in new.items() if key not in old or old[key] != value]
    tables = {key[: dot.start()] for key in new for dot in re.finditer(r"\.", key[:200])}
    return _listed(changes + [f'remove "{key}"' for key in old if key not in new and key not in tables], relevance)


def _setting(key: str, old: Any, new: Any) -> str:
    if isinstance(old, list) and isinstance(new, list) and old:
        in_old, in_new = set(map(repr, old)), set(map(repr, new))
        if in_old < in_new:
            return f'add {_json([item for item in new if repr(item) not in in_old])[1:-1]} to "{key}"'
        if in_new < in_old:
            return f'remove {_json([item for item in old if repr(item) not in in_new])[1:-1]} from "{key}"'
    return f'set "{key}" to {_json(new)}'


def _json(value: Any) -> str:
    return clip(json.dumps(value, default=str, ensure_ascii=False), 100)


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, item in value.items():
        yield from _leaves(item, f"{key}.{name}" if key else name)


def _changes(before: str, after: str) -> Iterator[_Change]:
    old, new = before.splitlines(), after.splitlines()
    for found in differences(old, new):
        yield _Change(old[found.old_start : found.old_end], new[found.new_start : found.new_end])


def _changed_text(changes: list[_Change], relevance: Relevance) -> str:
    """Each place is described by itself. Blank lines and comments are named only when nothing else changed."""
    if moved := _moved(changes):
        return f"move {_quoted(moved[:1])}"
    telling = [change for change in changes if not all(map(_COMMENT.fullmatch, (*change.removed, *change.added)))]
    described = dict.fromkeys(_described(change, relevance) for change in (telling or changes)[:MAX_WEIGHED_CHANGES])
    first, *others = sorted(described, key=relevance, reverse=True)
    named = [first]
    while others and len(named) < MAX_LISTED and len(", ".join([*named, others[0]])) <= MAX_SUMMARY_CHARS:
        named.append(others.pop(0))
    more = len(others) + max(len(telling) - MAX_WEIGHED_CHANGES, 0)
    return ", ".join(named) + (f", and {counted(more, 'more change')}" if more else "")


def _moved(changes: list[_Change]) -> list[str]:
    """The lines that come, if they are the very ones that go."""
    removed = [line for change in changes for line in change.removed if line.strip()]
    added = [line for change in changes for line in change.added if line.strip()]
    return added if sorted(removed) == sorted(added) else []


def _described(change: _Change, relevance: Relevance) -> str:
    removed, added = ([line for line in lines if line.strip()] for lines in change)
    if not removed and not added:
        return "add a blank line" if len(change.added) > len(change.removed) else "remove a blank line, or its spaces"
    if [line.strip() for line in removed] == [line.strip() for line in added]:
        return _respaced(removed[0], added[0])
    removed, added = _from_what_matters(removed, relevance), _from_what_matters(added, relevance)
    if len(removed) == len(added) == 1:
        old, new = _around_difference(removed[0].strip(), added[0].strip())
        return f"change `{old}` to `{new}`"
    if removed and added:
        return f"replace {_quoted(removed[:1])}{' …' if len(removed) > 1 else ''} with {_quoted(added)}"
    return f"add {_quoted(added)}" if added else f"remove {_quoted(removed)}"


def _respaced(old: str, new: str) -> str:
    if old.rstrip() == new.rstrip():
        return f"remove the spaces after {_quoted([new])}"
    how = "with a tab" if new.startswith("\t") else f"by {len(new) - len(new.lstrip())} spaces"
    return f"indent {_quoted([new])} {how}"


def _from_what_matters(lines: list[str], relevance: Relevance) -> list[str]:
    """Of more lines than can be quoted, those from the one that has most to do with the error."""
    if sum(map(len, lines)) <= 140:
        return lines
    code = [line for line in lines if not _COMMENT.fullmatch(line)] or lines
    start = code.index(max(code[:MAX_WEIGHED_CHANGES], key=lambda line: relevance(line[:300])))
    return [f"… {code[start].strip()}", *code[start + 1 :]] if start else code


def _quoted(lines: Sequence[str]) -> str:
    return "`" + clip(" ".join(line.strip() for line in lines), 140) + "`"


def _around_difference(old: str, new: str) -> tuple[str, str]:
    """Long lines are cut down to the part where they differ."""
    first = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = 0 if max(len(old), len(new)) <= 100 else max(first - 25, 0)
    mark = "…" if start else ""
    return mark + clip(old[start:], 100), mark + clip(new[start:], 120)
