"""Uses that hold for any program, since subcommands, tasks and scripts draw on the same words."""

import re

from agentlearnd.core.tools.rows import Harm, Use

OUTPUT_OPTIONS = ("-o", "--output", "-out", "--out", "--outfile", "--output-file")


def _part(words: str) -> str:
    """A pattern that finds one of the words in a compound name: `db:reset`, `dropAll`, `resetdb`."""
    start = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    return rf"(?=[\w:.-]*?{start}(?i:(?:db)?(?:{words})(?:db|database|all|data|tables)?)(?![a-z]))"


# A word with another ending, or a slash, is a file that is worked on and no task.
_NAME = r"(?!.*\.(py|[cm]?[jt]sx?|go|rs|rb|php|java|c|cpp|h|css|html|json|ya?ml|toml|md|txt)$)[\w:.-]{1,80}"
_WIPES = _part(
    "reset|drop|destroy|wipe|purge|flush|nuke|erase|delete|truncate|prune|teardown|down|rollback|downgrade|undo|redo"
    "|reseed|replant|recreate|reinit|fresh|clobber|mrproper"
)
# These verbs are harmless until they are applied to data: `cache:clear`, but `db:clear`.
_REPLACES = _part("clean|cleanup|clear|empty|remove|rm|restore|refresh|reload|rebuild|revert|load|import|pull")
_DATA = _part(
    "db|databases?|schema|structure|tables?|migrat(?:e|ions?)|fixtures?|seeds?|volumes?|queues?|redis|postgres|mysql"
    "|mongo|ecto|flyway|liquibase|dump|backup"
)
_DATA_REPLACED = rf"(?:{_REPLACES}{_DATA}|{_part('clean|clear|empty|remove|rm|restore')}{_part('data')})"
_WIPING_OPTION = (
    r"--(?:[\w-]+-)?(?:reset|drop|destroy|wipe|purge|flush|nuke|erase|delete|truncate|overwrite|recreate|reseed|fresh"
    r"|data-loss|destructive)(?:-[\w-]+)?|--clean|--down"
)
_SENDS = rf"(?!{_DATA}|{_part('vendor|local|check|test')}){_part('deploy|redeploy|publish|upload|push')}{_NAME}"

ANY_PROGRAM = (
    Use(_SENDS, sends=True),
    Use(f"run|run-script {_SENDS}", sends=True),
    Use(f"... {_WIPES}{_NAME}", destroys=Harm.UNNAMED),
    Use(f"... {_DATA_REPLACED}{_NAME}", destroys=Harm.DATA),
    Use(f"... {_DATA}{_NAME} {_REPLACES}{_NAME}", destroys=Harm.DATA),
    Use(f"... {_REPLACES}{_NAME} db|database", destroys=Harm.DATA),
    Use(f"... {_DATA}{_NAME}", having="--force", destroys=Harm.DATA),
    Use(having=_WIPING_OPTION, destroys=Harm.UNNAMED),
    Use(f"... g|{_part('generate|init|new|scaffold|create|checkout')}{_NAME}", having="--force", destroys=Harm.DISK),
)
# Any operand of a task runner may be a task.
ANY_TASK = (Use(f"... {_SENDS}", sends=True), Use("... release|ship", sends=True))

# Code in an argument or a here-document, whichever program runs it.
HARMFUL_CODE = {
    Harm.DATA: re.compile(
        r"\bdrop\s+(?:table|database|schema|index|column|view|materialized|user|role|owned|type|extension|keyspace)\b"
        r"|\b(?:delete\s+from|truncate\s+table|replace\s+into|update\s+\S+\s+set|flushall|flushdb)\b"
        r"|\.(?:drop|delete|destroy|truncate)(?:_all\b|_?(?:database|collection|many|one|table)?\()"
        r"|\bdb\.\w+\.remove\(",
        re.I,
    ),
    Harm.FILES: re.compile(r"rmtree|rm(?:dir)?Sync|rm_r|os\.remove|\bunlink|FileUtils\.rm|File\.delete"),
    Harm.DISK: re.compile(r"""\bopen\([^()]{1,200},\s*\\?['"]w|\.write_(?:text|bytes)\(|writeFile|File\.write"""),
}
