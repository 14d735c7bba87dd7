"""What a tool call is for: search, read, test, git, edit and so on."""

from collections.abc import Mapping, Sequence

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.history.loops import CHANGES_NOTHING

_MAX_REMEMBERED = 20_000


def _table(**names: str) -> dict[str, str]:
    return {name.replace("+", " "): kind for kind, listed in names.items() for name in listed.split()}


_TOOLS = _table(
    read="read read_file read_many_files notebookread view view_image",
    search="grep glob ls list search grep_search search_file_content list_directory list_dir grep_files codesearch "
    "toolsearch tool_search lsp rg find",
    edit="edit multiedit write notebookedit apply_patch patch replace write_file edit_file create str_replace_editor",
    web="webfetch websearch web_fetch web_search google_web_search",
    agent="agent task spawn_agent send_input invoke_agent",
    plan="todowrite todoread write_todos update_plan taskcreate taskupdate enterplanmode exitplanmode skill",
    wait="write_stdin wait wait_agent sleep bashoutput taskoutput monitor read_background_output askuserquestion "
    "question ask_user request_user_input read_bash read_agent",
    status="tasklist taskget listagents list_agents list_background_processes list_bash",
)
# A program, or a program and one of its first arguments. Any other is judged by its effect.
_PROGRAMS = _table(
    read="cat head less more bat nl wc sed awk jq yq xxd od stat file diff",
    search="grep egrep rg ag ack find fd ls tree locate which git+grep git+ls-files",
    git="git gh glab jj hg",
    lint="mypy pyright ruff flake8 pylint eslint biome rubocop shellcheck golangci-lint "
    "cargo+clippy cargo+check go+vet",
    wait="sleep wait watch pgrep nc wait-for-it pg_isready kubectl+wait kubectl+rollout gh+run gh+checks",
    status="tail ps jobs lsof ss netstat date squeue nvidia-smi journalctl",
)
_BUILDERS = frozenset("make cmake ninja gcc g++ cc clang rustc javac tsc mvn gradle gradlew bazel".split())
_BY_EFFECT = {
    Effect.LOOK: "look",
    Effect.QUERY: "status",
    Effect.CHECK: "test",
    Effect.INSTALL: "install",
    Effect.FILES: "files",
}


class Kinds:
    """`configured` lists, for a kind, the tool names and the first words of the commands that belong to it."""

    def __init__(self, configured: Mapping[str, Sequence[str]]) -> None:
        listed = [(start.lower().split(), kind) for kind, starts in configured.items() for start in starts]
        self._starts = sorted(listed, key=lambda entry: -len(entry[0]))
        self._tools = _TOOLS | {words[0]: kind for words, kind in listed if len(words) == 1}
        self._remembered: dict[int, str] = {}

    def of(self, tool: str, command: str) -> str:
        """`command` is empty for a tool other than the shell."""
        if not command:
            return self._tools.get(tool.lower(), "other")
        kind = self._remembered.get(hash(command))
        if kind is None:
            if len(self._remembered) == _MAX_REMEMBERED:
                self._remembered.clear()
            kind = self._remembered[hash(command)] = self._of_line(command)
        return kind

    def _of_line(self, command: str) -> str:
        line = parse_line(command)
        kinds = [self._of_call(call) for call in line.calls if call.effect is not Effect.SHELL]
        if "wait" in kinds:
            return "wait"
        main = self._of_call(line.main)
        # In `sed -i ... && pytest` the edit is what counts: the test's result has a reason to differ.
        return next((kind for kind in kinds if kind not in CHANGES_NOTHING), main) if main in CHANGES_NOTHING else main

    def _of_call(self, call: Call) -> str:
        for start, kind in self._starts:
            spellings = (call.text.split(), (call.tool, *call.words), (call.script or "", *call.words))
            if any(start == [word.lower() for word in words[: len(start)]] for words in spellings):
                return kind
        if call.effect is Effect.EDIT:
            return "edit"
        verbs = [word for word in call.words[:4] if not word.startswith("-")][:2]
        for name in (*(f"{call.tool} {verb}" for verb in verbs), call.tool):
            if kind := _PROGRAMS.get(name, ""):
                if kind == "git" and call.effect not in (Effect.LOOK, Effect.QUERY):
                    return "git-write"
                return "edit" if kind == "lint" and call.effect is Effect.SETUP else kind  # as with --fix
        if call.effect in _BY_EFFECT:
            return "lint" if call.effect is Effect.CHECK and "lint" in verbs else _BY_EFFECT[call.effect]
        return "build" if call.tool in _BUILDERS or "build" in verbs else "run"
