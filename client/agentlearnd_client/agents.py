"""The registry of coding agents. All else that is known of one is in its folder, in `agentlearnd.harnesses`.

It is here because the hooks need it too. It imports nothing, so that they pay nothing and the core may read it.
"""


class Agent:
    def __init__(
        self,
        folder: str,
        program: str,
        *,
        mark: str,
        home: str = "",
        forwards: tuple[str, ...] = (),
        memory_file: str = "",
        call_ids: bool = True,
    ) -> None:
        self.folder = folder
        self.program = program
        self.mark = mark  # a variable that it sets in its shells, where our shell hooks stay off
        self.home = home  # a variable that moves its settings and transcripts, on which the daemon must agree
        self.forwards = forwards  # variables that its `hooks` module reads
        self.memory_file = memory_file  # what it reads in a project, besides AGENTS.md
        self.call_ids = call_ids  # whether its hooks name a call as its transcripts do


AGENTS = {
    "claude-code": Agent(
        "claude_code",
        "claude",
        mark="CLAUDECODE",
        home="CLAUDE_CONFIG_DIR",
        forwards=("CLAUDE_CODE_ENTRYPOINT",),
        memory_file="CLAUDE.local.md",
    ),
    "codex": Agent("codex", "codex", mark="CODEX_THREAD_ID", home="CODEX_HOME"),
    "opencode": Agent("opencode", "opencode", mark="OPENCODE"),
    "gemini": Agent(
        "gemini", "gemini", mark="GEMINI_CLI", home="GEMINI_CLI_HOME", memory_file="GEMINI.md", call_ids=False
    ),
    "copilot": Agent(
        "copilot",
        "copilot",
        mark="COPILOT_CLI",
        home="COPILOT_HOME",
        forwards=("COPILOT_CLI", "VSCODE_CWD"),
        call_ids=False,
    ),
    "pi": Agent("pi", "pi", mark="PI_CODING_AGENT", home="PI_CODING_AGENT_DIR"),
}

PROGRAMS = frozenset(agent.program for agent in AGENTS.values())
MARKS = tuple(agent.mark for agent in AGENTS.values() if agent.mark)
HOME_VARIABLES = tuple(agent.home for agent in AGENTS.values() if agent.home)
FORWARDED_VARIABLES = tuple(name for agent in AGENTS.values() for name in agent.forwards)
MEMORY_FILES = tuple(agent.memory_file for agent in AGENTS.values() if agent.memory_file)
