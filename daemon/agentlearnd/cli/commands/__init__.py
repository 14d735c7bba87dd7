"""One module a command: its docstring is the help text, and it has `configure(parser)` and `run(args) -> int`."""

GROUPS = {
    "Get started": {
        "shell": "open your shell with learning on; edits no file",
        "run": "run one command and learn from it",
        "setup": "install the shell hooks, agent hooks and service",
        "doctor": "check each link of the chain, and say how to mend it",
        "uninstall": "undo `setup`",
        "init": "print the lines for the top of a shell's rc file",
        "completions": "print tab completions for a shell",
    },
    "What was learned": {
        "list": "list this project's failures and their fixes",
        "gotchas": "the same as `list`",
        "show": "show one gotcha with its evidence",
        "search": "search gotchas by text",
        "why": "say what was made of the last failure here",
        "fix": "apply a known fix",
        "recipe": "show or run the steps that set up a fresh clone",
        "wrong": "mark a hint as wrong, so that it is no longer given",
        "add": "write a gotcha yourself",
        "edit": "change, pin, expire or archive a gotcha",
        "forget": "erase gotchas or failures",
        "stats": "failures, fixes and hints by week",
        "ui": "open the dashboard",
    },
    "Coding agents": {
        "mine": "learn from your agents' past transcripts",
        "memory": "show what agents should know, or write it to AGENTS.md",
        "learn": "the same as `memory`",
        "digest": "statistics and loops from transcripts",
        "patterns": "failures that recur",
        "analyze": "ask where a session wasted tokens",
        "agent": "start, steer and answer agents",
        "mcp": "serve MCP on stdio",
        "hook": "handle one hook payload from an agent",
    },
    "Sharing": {
        "share": "write proven gotchas into the repository for your team",
        "trust": "use the gotchas that this repository shares",
        "export": "write gotchas as JSON Lines",
        "import": "read gotchas from JSON Lines",
    },
    "The daemon": {
        "status": "show whether it runs, and what it holds",
        "pause": "stop learning and hinting",
        "unpause": "start again",
        "stop": "stop it",
        "serve": "run it in the foreground",
        "version": "print the version",
    },
}
COMMANDS = {name: summary for commands in GROUPS.values() for name, summary in commands.items()}
EVERYDAY = ("shell", "setup", "list", "search", "why", "fix", "wrong", "recipe", "mine", "memory", "doctor")
SYNONYMS = {"list": "gotchas", "memory": "learn"}
