"""Reads an episode's steps: where a failure stands open, and what changed meanwhile. No I/O."""

import re

ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
ONLY_LOOKS = re.compile(
    r"(ls|cat|head|tail|grep|rg|find|which|type|file|wc|pwd|env|printenv|echo|stat|diff|ps|ss|id|sed -n"
    r"|git (status|log|diff|show|ls-files))( [^>]*)?$|.* (--version|--help|version|list)\b"
)


def plain_output(step):
    return ESCAPE.sub("", step.get("output", ""))


def program(step):
    return step["run"].split()[0]


def failures(episode):
    """The positions of the failed attempts at the work. A probe that fails is none, and an error behind a pipe is."""
    steps = episode["steps"]
    runs = {at: step for at, step in enumerate(steps[:-1]) if "run" in step}
    named = [at for at, step in runs.items() if all(part in plain_output(step) for part in episode["expect"]["error"])]
    exited = [at for at, step in runs.items() if step["exit"]]
    first = min(named or exited)
    programs = {program(steps[first]), program(steps[-1])}
    return sorted({first, *(at for at in named + exited if program(steps[at]) in programs)})


def stretches(episode):
    """For each pass of an episode with a lesson: (position of the last failure before it, its own position)."""
    steps, failed = episode["steps"], failures(episode)
    found, opened = [], None
    for at, step in enumerate(steps):
        if at in failed:
            opened = at
        elif opened is not None and (at == len(steps) - 1 or step.get("run") == steps[opened]["run"]):
            found.append((opened, at))
            opened = None
    return found


def written(step):
    return step.get("write") or step.get("writes") or {}


def is_change(step):
    if written(step) or step.get("env"):
        return True
    return step.get("exit") == 0 and not ONLY_LOOKS.match(step["run"])


def describe(step):
    """A step as a fix would name it: its command, or the files that were edited."""
    return step.get("run") or ", ".join(written(step))


def last_change(episode):
    """The baseline's fix: the last change since the last failure. A corrected line is such a change."""
    steps = episode["steps"]
    opened, passed = stretches(episode)[-1]
    failed_lines = {_without_pipe(steps[at]) for at in failures(episode)}
    changes = [step for step in steps[opened + 1 : passed] if is_change(step)]
    if _without_pipe(steps[passed]) not in failed_lines:
        changes.append(steps[passed])
    return describe(changes[-1]) if changes else ""


def _without_pipe(step):
    return re.split(r" 2>&1| \| ", step["run"])[0]
