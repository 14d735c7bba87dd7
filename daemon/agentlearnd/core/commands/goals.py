"""Whether a later call does the work of one that failed, and what was corrected in it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentlearnd.core.commands.arguments import SCRIPT_RUNNERS, Arguments, arguments_of, is_path
from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.launchers import INTERPRETERS, tool_name
from agentlearnd.core.commands.line import Call
from agentlearnd.core.commands.operands import contains, corrects, extends, is_reworded, name_parts
from agentlearnd.core.commands.slips import MISSING, drops_a_slip, is_typo, less

_INTERCHANGEABLE = {
    **dict.fromkeys(SCRIPT_RUNNERS, "npm"),
    **dict.fromkeys(("cc", "gcc", "g++", "c++", "clang", "clang++"), "cc"),
    **dict.fromkeys(("apt", "apt-get"), "apt"),
    **dict.fromkeys(("docker", "podman"), "docker"),
    **dict.fromkeys(("awk", "gawk", "mawk"), "awk"),
    **dict.fromkeys(("pdflatex", "xelatex", "lualatex"), "latex"),
}
_WANTS_ARGUMENT = re.compile(
    r"usage|required|requires|missing (\w+ )?(arg|operand|param|name)"
    r"|\bargument\b|\bargv\b|list index out of range|\b\$?[1-9]: unbound"
    r"|specify|must (be|provide)|no input|(expected|got|takes) (\w+ ){1,2}arg",
    re.I,
)
_NOTHING_TO_WORK_ON = re.compile(
    r"\bno (\w+ )?(files|sources|targets|modules|tests)\b|database \S+ does not exist", re.I
)
_NAMES_A_DEPENDENCY = re.compile(r"module|package|command|import|librar|header|: not found", re.I)
_INPUT_OPTIONS = ("-f", "--file", "-i", "-in", "--input", "-c", "--config", "-p", "--project", "--manifest-path")


@dataclass(frozen=True, slots=True)
class Goal:
    """A call, and the directory it ran in, relative to the root."""

    call: Call
    directory: str
    excerpt_directory: str = field(default=".", compare=False)  # where the call's excerpt starts

    @property
    def program(self) -> str:
        return self.call.script or _INTERCHANGEABLE.get(self.call.tool, self.call.tool)

    @property
    def key(self) -> str:
        arguments = arguments_of(self.call)
        return " ".join((self.directory, self.program, *arguments.targets, *sorted(arguments.selectors)))[:500]

    @property
    def is_inside(self) -> bool:
        return not self.directory.startswith(("/", "~", "$"))

    @property
    def inside(self) -> str:
        """Its directory, or the root when that lies outside the project."""
        return self.directory if self.is_inside else "."

    def resolve(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, path))


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """How a call that does the same work, or more, differs from the one that failed."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    respelled: bool = False  # the only difference is how the same program is named
    moved: bool = False  # it runs elsewhere, and that may be the fix
    reordered: bool = False  # the same words in another order, which matters to a linker
    typo: bool = False


def match(failed: Goal, later: Goal, error: str) -> Match | None:
    """None when `later` is another goal, a narrower one or a dry run. `error` is what `failed` said."""
    if later == failed:
        return Match()
    same_script = bool(failed.call.script) and failed.resolve(failed.program) == later.resolve(later.program)
    if failed.program != later.program and not same_script:
        return _other_program(failed, later, error)
    if drops_a_slip(failed.call, later.call, error):
        return Match(typo=True)
    if later.call.effect is Effect.QUERY and failed.call.effect not in (Effect.QUERY, Effect.CHECK, Effect.LOOK):
        return None  # It only asks about the work.
    if later.call.effect is Effect.CLEAN and failed.call.effect is not Effect.CLEAN:
        return None
    old, new = arguments_of(failed.call), arguments_of(later.call)
    old, new = arguments_of(failed.call, new.targets), arguments_of(later.call, old.targets)
    if not new.selectors <= old.selectors or not new.rehearsals <= old.rehearsals:
        return None
    if any(
        option.startswith("--check") for option in old.rehearsals - new.rehearsals
    ):  # `black .` is the fix for `black --check .`, not its pass.
        return None
    targets = _match_targets(failed, later, old, new, error)
    if targets is None or _swaps_input(old, new, error) or _swaps_last_word(failed, later, error):
        return None
    moved = failed.directory != later.directory
    same_files = same_script or _paths(failed, old) == _paths(later, new) != set()
    if moved and not same_files and not _may_move(failed.directory, later.directory, error):
        return None
    was, now = (*_launch(failed), *old.options), (*_launch(later), *new.options)
    added, removed = less(now, was), less(was, now)
    if _swaps_mode(added, removed, error) and failed.call.tool != "tar":
        return None
    return replace(
        targets,
        added=(*added, *targets.added),
        removed=(*removed, *targets.removed),
        respelled=not targets.added and all(_only_names(word, later) for word in (*added, *removed)),
        reordered=failed.call.words != later.call.words and sorted(failed.call.words) == sorted(later.call.words),
        moved=moved and bool(same_files or MISSING.search(error)),
    )


def _other_program(failed: Goal, later: Goal, error: str) -> Match | None:
    if posixpath.basename(failed.program) not in error or not MISSING.search(error):
        return None
    if is_typo(failed.program, later.program) or any(is_typo(failed.call.tool, word) for word in later.call.launch):
        return Match(typo=True)
    same_name = posixpath.basename(failed.program) == posixpath.basename(later.program)
    stands_in = len(failed.call.words) > 1 and later.call.role == "work" and not failed.call.script
    if failed.call.words == later.call.words and (same_name or stands_in):  # It has another place, or another name.
        return Match(added=later.call.launch[-1:], removed=failed.call.launch[-1:])
    return None


def _launch(goal: Goal) -> tuple[str, ...]:
    """Its launch words, less the script's own path, whose spelling depends on the directory."""
    launch = goal.call.launch
    return launch[:-1] if goal.call.script and not launch[-1].startswith("-m ") else launch


def _only_names(word: str, goal: Goal) -> bool:
    return word.startswith("-m ") or ("/" not in word and tool_name(word) in (goal.call.tool, "npx", *INTERPRETERS))


def _paths(goal: Goal, arguments: Arguments) -> set[str]:
    return {goal.resolve(target) for target in arguments.targets if is_path(target)}


def _match_targets(failed: Goal, later: Goal, old: Arguments, new: Arguments, error: str) -> Match | None:
    old_paths, new_paths = _paths(failed, old), _paths(later, new)
    gone = [word for word in less(old.targets, new.targets) if failed.resolve(word) not in new_paths]
    come = [word for word in less(new.targets, old.targets) if later.resolve(word) not in old_paths]
    checks = failed.call.effect is Effect.CHECK
    if not gone and not come:
        return Match()
    if not come:
        # Only for tests and linters does naming less mean doing more, and never by dropping the subcommand.
        return Match() if checks and later.call.effect is Effect.CHECK and not new_paths else None
    if not gone:
        names_folder = any(word.startswith(f"{folder}/") for word in come for folder in old.targets)
        more_files = all(map(is_path, come)) and (bool(old_paths) or names_folder)
        if checks:
            has_nothing = _NOTHING_TO_WORK_ON.search(error) and not old_paths
            return Match(added=tuple(come)) if has_nothing else Match() if more_files or come == ["."] else None
        more_goals = failed.program in ("make", "mvn", "gradle") and bool(old.targets)
        names_remote = failed.program == "git" and old.targets in (("push",), ("pull",))
        asked = later.call.effect is failed.call.effect and (
            _WANTS_ARGUMENT.search(error) or _NOTHING_TO_WORK_ON.search(error)
        )
        quoted = set(re.findall(r"""['"`]([\w.-]+)['"`]""", error))
        locates = MISSING.search(error) and any(quoted & name_parts(word) for word in come if word not in quoted)
        return Match(added=tuple(come)) if more_files or more_goals or names_remote or asked or locates else None
    sweeps = checks or any(word.endswith("...") for word in come)
    if sweeps and all(any(contains(later.resolve(wide), failed.resolve(word)) for wide in come) for word in gone):
        return Match()
    if len(gone) != 1 or len(come) != 1:
        return None
    if come == ["."] and is_path(gone[0]) and not MISSING.search(error):  # the whole package, not one file of it
        return Match(added=(".",), removed=(gone[0],))
    if failed.call.effect is Effect.INSTALL and come[0].startswith(f"{gone[0]}-"):  # another build of the package
        return Match(added=(come[0],), removed=(gone[0],))
    if old_paths and is_reworded(gone[0], come[0]) and not MISSING.search(error):
        return Match(added=(come[0],), removed=(gone[0],))
    return Match(added=(come[0],), removed=(gone[0],)) if corrects(gone[0], come[0], error) else None


def _swaps_input(old: Arguments, new: Arguments, error: str) -> bool:
    """Whether an option that gave one input now gives another, as in `psql -f a.sql` and then `-f b.sql`."""
    for option in less(old.options, new.options):
        name, _, value = option.partition(" ")
        is_code = name in ("-e", "-c", "--eval") and not is_path(value)
        if is_code and not any(extends(option, later) for later in new.options):
            return True
        file = posixpath.basename(value)
        # Beside an operand that is the input, such a file is a key, a setting or the output.
        is_beside_input = name in ("-i", "--file", "--config", "-p") and any(map(is_path, old.targets))
        if name in _INPUT_OPTIONS and is_path(value) and not is_beside_input:
            still_there = any(file in re.split(r"[\s/:=,]", word) for word in (*new.options, *new.targets))
            if not still_there and not (MISSING.search(error) and file in error):
                return True
    return False


def _swaps_last_word(failed: Goal, later: Goal, error: str) -> bool:
    """Whether what looks like an option's value is the operand, as in `pylint -E billing` and `pylint -E shipping`."""
    was, now = "".join(failed.call.words[-1:]), "".join(later.call.words[-1:])
    if not was or was in later.call.words or now in failed.call.words or "-" in (was[:1], now[:1]):
        return False
    is_where_it_failed = re.search(rf"(?<![\w/.-]){re.escape(was.rstrip('/'))}(/[\w./-]+)?:\d", error) is not None
    return is_where_it_failed and not contains(later.resolve(now), failed.resolve(was))


def _swaps_mode(added: Sequence[str], removed: Sequence[str], error: str) -> bool:
    """Whether one plain switch gave way to another that the error does not ask for, as in `gzip -d` and `gzip -l`."""
    was, now = ({option[:2] for option in options if re.fullmatch(r"-[a-z]", option)} for options in (removed, added))
    return bool(was and now) and (was | now).isdisjoint(re.findall(r"(?<![\w-])-[a-z]\b", error))


def _may_move(old: str, new: str, error: str) -> bool:
    """Whether the same words, typed in another directory, are the same goal and not another package's."""
    if contains(new, old) or _NOTHING_TO_WORK_ON.search(error):
        return True
    return MISSING.search(error) is not None and (contains(old, new) or not _NAMES_A_DEPENDENCY.search(error))
