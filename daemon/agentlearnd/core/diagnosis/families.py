"""The registry of tool families. Where two rules match a line, the earlier one counts."""

from agentlearnd.core.tools import chatter
from agentlearnd.core.tools.c import errors as c
from agentlearnd.core.tools.containers import errors as containers
from agentlearnd.core.tools.databases import errors as databases
from agentlearnd.core.tools.git import errors as git
from agentlearnd.core.tools.go import errors as go
from agentlearnd.core.tools.jvm import errors as jvm
from agentlearnd.core.tools.node import errors as node
from agentlearnd.core.tools.python import errors as python
from agentlearnd.core.tools.ruby import errors as ruby
from agentlearnd.core.tools.rust import errors as rust
from agentlearnd.core.tools.shell import errors as shell

_MODULES = (chatter, python, node, rust, go, c, jvm, ruby, git, containers, databases, shell)
FAMILIES = tuple(module.FAMILY for module in _MODULES)
