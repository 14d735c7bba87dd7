"""The programs of each role, as sets."""

from agentlearnd.core.tools import Role, names_with

LOOKERS = names_with(Role.LOOKER)
FILTERS = names_with(Role.FILTER)
EDITORS = names_with(Role.EDITOR)
AGENTS = names_with(Role.AGENT)
CHECKERS = names_with(Role.CHECKER)
FORMATTERS = names_with(Role.FORMATTER)
TASK_RUNNERS = names_with(Role.ONLY_TASKS)
