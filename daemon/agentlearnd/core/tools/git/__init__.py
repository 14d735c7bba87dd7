"""Version control, and the clients of its hosts."""

import re

from agentlearnd.core.tools.git import subcommands
from agentlearnd.core.tools.given import Given, destinations, either, first, operands, path, second, sources
from agentlearnd.core.tools.rows import Ecosystem, Harm, Role, Tool, Use


def _clone_folder(given: Given) -> list[str]:
    named_after_url = [re.split("[/:]", url.rstrip("/"))[-1].removesuffix(".git") for url in first(given)]
    return second(given) or named_after_url


_NEW_BRANCH = "-b|--orphan|-t|--track|--detach"
_USUAL_BRANCHES = "main|master|trunk|develop|-"
_FORCED = "-f|--force"
_HOST_CHANGES = (
    "create|new|comment|note|merge|close|reopen|edit|update|review|approve|ready|lock|unlock|transfer|upload|fork|"
    "rename|archive|sync|set|add|run|rerun|retry|cancel|enable|disable|update-branch|pin|unpin|develop|revert"
)

TOOLS = (
    Tool(
        "git",
        Role.VERSION_CONTROL,
        valued="-C -c -b -m --message --branch --depth --origin --git-dir --work-tree --source",
        flags="-u -f -a -d -D",
        has_defaults="push pull",
        variables="GIT_",
        effect=subcommands.effect,
        plain_targets=subcommands.plain_targets,
        uses=(
            Use("clone", creates=_clone_folder),
            Use("init", creates=either(first, path(".git"))),
            Use("worktree add", unless="-B", creates=first),
            Use("apply|am", needs=operands),
            Use("mv", needs=sources, removes=sources, creates=destinations),
            Use("rm", unless="--cached", removes=operands, destroys=Harm.FILES),
            Use("push|send-email", sends=True),
            Use("lfs|subtree|svn push|dcommit", sends=True),
            Use("push", having="-[fd]|--force.*|--mirror|--delete|--prune", destroys=Harm.HISTORY),
            Use("push ... [+:].+", destroys=Harm.HISTORY),
            Use("reset|clean|restore|rebase|filter-.*|prune|update-ref|read-tree|checkout-index", destroys=Harm.WORK),
            # Only the repository knows whether the word is a branch or a path.
            Use(f"checkout ... (?!({_USUAL_BRANCHES})$).+", unless=_NEW_BRANCH, destroys=Harm.WORK),
            Use("checkout", unless=_NEW_BRANCH, overwrites=operands),
            Use("checkout", having="-[Bpm]|--|--patch|--pathspec-from-file", destroys=Harm.WORK),
            Use("switch", having="-C|--force-create|--discard-changes", destroys=Harm.WORK),
            Use("checkout|switch|branch|tag|mv|submodule|worktree|fetch|pull", having=_FORCED, destroys=Harm.WORK),
            Use("branch|tag", having="-[dDMC]|--delete", destroys=Harm.WORK),
            Use("worktree", having="-B", destroys=Harm.WORK),
            Use("fetch|pull ... [+].+", destroys=Harm.WORK),
            Use("stash drop|clear", destroys=Harm.WORK),
            Use("reflog expire|delete", destroys=Harm.WORK),
            Use("worktree|remote|notes remove|rm", destroys=Harm.WORK),
            Use("lfs|submodule", fetches_files=True),
            Use("submodule deinit", destroys=Harm.WORK),
            Use("lfs prune|migrate", destroys=Harm.WORK),
            Use("apply", having="-R|--reverse", destroys=Harm.WORK),
            Use("gc", having="--prune", destroys=Harm.WORK),
            Use("merge|cherry-pick|revert|am", having="--abort|--skip", destroys=Harm.WORK),
            Use("commit", having="--amend", destroys=Harm.WORK),
        ),
    ),
    Tool(
        "hg svn jj sl bzr fossil p4",
        Role.VERSION_CONTROL,
        uses=(
            Use("revert|restore|abandon|strip|purge|clean|rollback|undo|rm|remove|delete", destroys=Harm.OTHER_WORK),
            Use("update|up|checkout|co", having="-C|--clean", destroys=Harm.OTHER_WORK),
            Use("... push|submit", sends=True),
        ),
    ),
    Tool("svn", uses=(Use("commit|ci|import", sends=True),)),
    Tool(
        "gh glab",
        valued="-R --repo -X --method -f -F --field --raw-field --input -H --header -q --jq -b --body -t --title",
        variables="GH_ GITHUB_ GITLAB_",
        uses=(
            Use(f"(?!auth|config|alias|api|search).+ {_HOST_CHANGES}", sends=True),
            Use("api", having="-[fF]|--field|--raw-field|--input", unless="(-X|--method)=(?i:get)", sends=True),
            Use("api", having="(-X|--method)=(?i:post|put|patch|delete)", sends=True),
            Use(".+ delete.*|remove", sends=True, destroys=Harm.DEPLOYED),
            Use("pr checkout", having=_FORCED, destroys=Harm.WORK),
            Use("repo clone", creates=_clone_folder),
        ),
    ),
    Tool("git hg", rehearses="-n"),
    Tool("pre-commit", Role.CHECKER),
)

ECOSYSTEM = Ecosystem("version control", TOOLS)
