"""How a tool reaches the daemon."""

import os
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from agentlearnd_client.autostart import call
from agentlearnd_client.connection import DaemonError

Directory = str
Limit = Annotated[int, Field(ge=1, le=50)]
Offset = Annotated[int, Field(ge=0)]


def ask(method: str, /, **params: Any) -> Any:
    """A connection for each request, so that a restart of the daemon goes unnoticed."""
    if "cwd" in params:
        params["cwd"] = os.path.abspath(os.path.expanduser(params["cwd"]))
        if not os.path.isdir(params["cwd"]):
            raise ToolError(f"cwd: {params['cwd']!r} is not a directory")
    try:
        return call(method, **params)
    except DaemonError as error:
        raise ToolError(str(error)) from None
    except OSError as error:
        raise ToolError(f"the agentlearnd daemon does not answer: {error}") from None
