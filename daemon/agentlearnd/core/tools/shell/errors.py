"""The shell's own errors. bash, zsh, fish, dash, make and env each spell them their own way."""

from agentlearnd.core.diagnosis.family import CERTAIN, Family, Rule, alone

_SHELL = r"(?:\S*/)?-?(?:ba|z|da|k|fi)?sh"
_NAME = r"['‘“]?([^\s:'‘’“”]+)['’”]?"

FAMILY = Family(
    cues=(r"^fish: ",),
    rules=(Rule(r"fish: Unknown command|\S+ ?: (?:\w+ )?\d+ ?: \S+ ?: |\S+ command not found", CERTAIN, alone),),
    spellings=(
        (r"^(?:zsh|cd|\S+:\d+): (permission denied|no such file or directory|command not found): (\S+)$", r"\2: \1"),
        (rf"^(?:fish: Unknown command: {_NAME}|Command '(\S+)' not found.*)$", r"\1\2: not found"),
        (rf"^fish: .* {_NAME} exists but is not an executable file.*", r"\1: permission denied"),
        (r"^(?:.*: )?cd: (?:can't cd to (\S+)|The directory '(\S+)' does not exist)$", r"\1\2: not found"),
        (r"^timeout: failed to run command ", ""),
        (
            rf"^(?:\S+: (?:line \d+: )?)*{_NAME}: (?i:(?:command )?not found|no such file or directory)$",
            r"\1: not found",
        ),
        (r"^.*\b(\w+): (?:unbound variable|parameter not set)$", r"\1: unbound variable"),
        (rf"^(?:{_SHELL}:(?: (?:line )?\d+:)?|\S+: (?:line )?\d+:) ", ""),
    ),
)
