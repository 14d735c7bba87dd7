"""Which steps of a fix may destroy something, and so need a typed yes.

A command counts wherever its name stands, also inside quotes, `$(...)`, `xargs` or `ssh`: asking once too often costs
three letters. This guards against accidents with one's own history. It cannot see into a script, which is why a fix
from anyone else needs the typed yes whatever it holds.
"""

import re
from collections.abc import Iterator

from agentlearnd.core.fixes.steps import PatchStep, RerunStep, RunStep, Step, VariableStep

# What it does, the programs, and a pattern for their arguments.
_RULES = [
    (what, frozenset(programs.split()), re.compile(arguments, re.I))
    for what, programs, arguments in (
        ("runs as another user", "sudo doas su pkexec run0 sudoedit", ""),
        ("deletes files", "rm rimraf shred unlink truncate del-cli trash", ""),
        ("deletes files", "find rsync", r"-delete|--remove-source"),
        ("deletes files", "python python3 node ruby perl", r"rmtree|rmSync|rm_rf|os\.remove|unlink"),
        ("overwrites a disk or file", "dd mkfs wipefs fdisk parted mkswap", ""),
        ("ends processes", "kill killall pkill kill-port reboot shutdown poweroff", ""),
        ("ends processes", "fuser", r" -\w*k"),
        ("changes a whole tree's permissions", "chmod chown chgrp", r" (?:(?-i:-\w*R)|--recursive)"),
        ("rewrites a remote's history", "git", r"\bpush\b.* (?:-\w*[fd]\b|--force|--mirror|--delete|--prune|[+:]\S)"),
        ("discards work in git", "git", r"\b(?:reset|clean|restore|rebase|filter-\w+|prune|update-ref)\b"),
        ("discards work in git", "git", r"\bcheckout\b.* (?:--|\.|(?-i:-B)|--ours|--theirs|\S*[./]\S*)(?: |$)"),
        ("discards work in git", "git", r"\b(?:stash (?:drop|clear)|reflog expire|worktree remove)|--amend"),
        ("discards work in git", "git", r" (?:-f|--force|--discard-changes)\b|\b(?:branch|tag)\b.* -(?:d\b|-delete)"),
        ("removes containers or volumes", "docker podman docker-compose", r"\b(?:prune|rmi|remove)\b|\bdown\b.* -+v"),
        ("drops data", "dropdb dropuser", ""),
        ("drops data", "psql mysql mariadb sqlite3 mongo mongosh redis-cli", r"\b(?:drop|truncate|delete|flush)"),
        ("clears the crontab", "crontab", r" -\w*r"),
        ("removes deployed resources", "kubectl helm aws gcloud az gh", r"\b(?:delete|uninstall|terminate|rb)\b"),
        ("changes deployed resources", "terraform tofu pulumi", r"\b(?:apply|up)\b"),
    )
]
# Subcommands and tasks of any tool: `rails db:reset`, `prisma migrate reset`, `manage.py flush`.
_WIPING_WORD = re.compile(r"(?:^|[:_-])(?:reset|drop|destroy|wipe|purge|flush|nuke)(?:$|[:_-])|migrate:fresh", re.I)
_PIPED_SCRIPT = re.compile(r"\b(?:curl|wget)\b.*\|\s*\S*\b(?:(?:ba|z|da)?sh|python3?)\b|[<$]\(\s*(?:curl|wget)\b", re.S)
_ONTO_DEVICE = re.compile(r">\s*/dev/(?:sd|nvme|vd|hd|mmcblk|disk)")
# Their values are run as code by the shell or by every program.
_CODE_VARIABLES = frozenset("PROMPT_COMMAND BASH_ENV ENV LD_PRELOAD LD_AUDIT PS0 PS1 PS4 PROMPT".split())


def hazard(step: Step) -> str | None:
    """What makes a step destructive, as in "deletes files", or None."""
    match step:
        case RunStep() | RerunStep():
            return command_hazard(step.command)
        case PatchStep(change="delete"):
            return "deletes a file"
        case VariableStep() if step.name in _CODE_VARIABLES and step.value:
            return "makes your shell run code"
    return None


def command_hazard(command: str) -> str | None:
    if _PIPED_SCRIPT.search(command):
        return "runs a script from the network"
    if _ONTO_DEVICE.search(command):
        return "overwrites a disk or file"
    for words in _simple_commands(command):
        for index, word in enumerate(words):
            program = word.rpartition("/")[2].partition(".")[0]
            for what, programs, arguments in _RULES:
                if program in programs and arguments.search(" " + " ".join(words[index + 1 :])):
                    return what
        if any(_WIPING_WORD.search(word) for word in words):
            return "resets or drops something"
    return None


def _simple_commands(command: str) -> Iterator[list[str]]:
    """First as the separators divide it, then whole, since a separator may be inside an argument."""
    bare = re.sub(r"""\\\n|['"\\]""", "", command)
    for part in re.split(r"[;&|\n`]|\$\(", bare):
        yield re.findall(r"[^\s(){}]+", part)
    if re.search(r" -[ce] ", bare):
        yield re.findall(r"[^\s(){}]+", bare)
