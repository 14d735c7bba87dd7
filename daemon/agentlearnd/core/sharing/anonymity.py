"""Takes what belongs to one person or machine out of a gotcha, before it goes into a repository."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.steps import ROOT, NoteStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.gotcha import Example, Gotcha

# Stands for the home directory, as ROOT does for the checkout. It is not spelled $HOME, which a step may hold itself.
HOME = "${USER_HOME}"

# Accounts that images and templates create. They identify no one, and are ordinary words in commands.
_COMMON_NAMES = frozenset(
    "admin app build builder ci codespace debian dev developer docker ec2-user git guest home jenkins jovyan me node "
    "pi postgres root runner test ubuntu user vagrant vscode work www-data".split()
)
_PERSONAL_TOPS = "home Users root mnt media Volumes private var/home var/folders run/user".split()
_SYSTEM_TOPS = "usr opt etc var tmp run srv bin sbin lib lib64 nix snap Library System Applications".split()
_PATH_START = r"(?:(?<![\w.~}/-])|(?<=\s-[A-Za-z])|(?<=^-[A-Za-z])|(?<=:-)|(?<=://))"
_PATH_REST = r"""(?:/[^\s'"`:;,()<>\[\]|&]*|(?![\w.-]))"""
_ADDRESS = re.compile(r"\b(?!git@)[\w.+-]{1,64}@(?:[A-Za-z][\w-]{0,63}\.){1,8}[A-Za-z]{2,}\b")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)


def _under(tops: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"{_PATH_START}/(?:{'|'.join(map(re.escape, tops))}){_PATH_REST}")


def _folder(path: str) -> re.Pattern[str]:
    return re.compile(rf"{_PATH_START}{re.escape(path)}(?![\w.-])")


class Anonymiser:
    def __init__(self, root: str, home: str, names: Iterable[str]) -> None:
        places = sorted(((root, ROOT), (home, HOME)), key=lambda place: -len(place[0]))
        self._places = [(_folder(path), placeholder) for path, placeholder in places if path != "/"]
        own_tops = {path.split("/")[1] for path in (root, home)} - {""}
        neighbours = {path.rpartition("/")[0][1:] for path in (root, home)} - {"", *_SYSTEM_TOPS}
        self._personal_path = _under([*_PERSONAL_TOPS, *neighbours, *(own_tops - {*_SYSTEM_TOPS})])
        self._any_path = _under([*_PERSONAL_TOPS, *_SYSTEM_TOPS, *own_tops])
        spelled = "|".join(re.escape(name) for name in names if len(name) > 1 and name.lower() not in _COMMON_NAMES)
        self._name = re.compile(rf"(?<![^\W_])(?:{spelled or '(?!)'})(?![^\W_])", re.I)

    def gotcha(self, gotcha: Gotcha) -> Gotcha:
        """Raises UserError when the fix cannot do without something personal: changing it would make it wrong."""
        steps = tuple(rewrite(step, self._portable) for step in gotcha.steps)
        goal = gotcha.goal if gotcha.vague else ""
        for text in (gotcha.cwd, goal, *(text for step in steps for text in _texts(step))):
            if what := self._personal(text):
                raise UserError(f"its fix names {what}")
        command = self._portable(gotcha.command)
        groundwork = [rewrite(step, self._portable) for step in gotcha.groundwork]
        purpose = gotcha.purpose and rewrite(gotcha.purpose, self._portable)
        return replace(
            gotcha,
            steps=steps,
            groundwork=tuple(step for step in groundwork if self._is_shareable(step)),
            purpose=purpose if isinstance(purpose, RunStep) and self._is_shareable(purpose) else None,
            error=self._prose(gotcha.error),
            evidence=self._prose(gotcha.evidence),
            examples=tuple(Example(self._prose(each.error), self._prose(each.fix)) for each in gotcha.examples),
            slots=tuple(slot for slot in gotcha.slots if not self._personal(f"{slot.key} {slot.value}")),
            tool=self._prose(gotcha.tool),
            command="" if self._personal(command) or self._any_path.search(command) else command,
            goal="" if self._personal(gotcha.goal) else gotcha.goal,
        )

    def _is_shareable(self, step: Step) -> bool:
        return not any(map(self._personal, _texts(step)))

    def _portable(self, text: str) -> str:
        for pattern, placeholder in self._places:
            text = pattern.sub(placeholder, text)
        return text

    def _prose(self, text: str) -> str:
        """Text that is only read keeps its sense without the details."""
        text = self._portable(text).replace(f"{ROOT}/", "").replace(ROOT, ".").replace(HOME, "~")
        text = self._any_path.sub(lambda path: "…/" + path[0].rstrip("/").rpartition("/")[2], text)
        return self._name.sub("<user>", _UUID.sub("<id>", _ADDRESS.sub("<address>", text)))

    def _personal(self, text: str) -> str | None:
        kinds = {"a path of this machine": self._personal_path, "your user name": self._name, "an address": _ADDRESS}
        return next((what for what, pattern in kinds.items() if pattern.search(text)), None)


def rewrite(step: Step, change: Callable[[str], str]) -> Step:
    """Change the text in which a placeholder may stand. A patch holds a file's own text, so it is left alone."""
    match step:
        case RunStep():
            return replace(step, command=change(step.command))
        case RerunStep():
            added, removed = (tuple(map(change, words)) for words in (step.added, step.removed))
            return replace(step, command=change(step.command), added=added, removed=removed)
        case VariableStep(value=str(value)):
            return replace(step, value=change(value))
        case NoteStep():
            return replace(step, text=change(step.text))
    return step


def _texts(step: Step) -> Iterator[str]:
    for key in ("command", "cwd", "path", "name", "value", "summary", "text"):
        yield getattr(step, key, None) or ""
    if isinstance(step, RerunStep):
        yield from (*step.added, *step.removed)
    elif isinstance(step, PatchStep):
        yield from (text for hunk in step.hunks for text in (hunk.before, hunk.after))
