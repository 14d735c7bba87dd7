"""Which tools and files go together."""

from agentlearnd.core.tools import Ecosystem
from agentlearnd.core.tools import ecosystem_of_file as of_file
from agentlearnd.core.tools import ecosystem_of_tool as of_tool

__all__ = ["Ecosystem", "of_file", "of_tool"]
