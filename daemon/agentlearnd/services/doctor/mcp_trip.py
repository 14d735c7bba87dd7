"""A round trip through the MCP server, started as an agent starts it."""

import asyncio
import os
from functools import cache
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.registering import server_argv
from agentlearnd.services.doctor.scratch import teach

PATIENCE_SECONDS = 60


@cache  # Every agent is given the same command.
def round_trip(home: Path) -> str:
    """Says how far it got, or raises a UserError that says where it stuck."""
    lesson = teach(home)
    try:
        listed = asyncio.run(asyncio.wait_for(_list_gotchas(lesson.root), PATIENCE_SECONDS))
    except Exception as error:  # The library wraps what went wrong in groups of its own.
        raise UserError(f"the registered server does not answer ({type(error).__name__})") from None
    if lesson.fix not in listed:
        raise UserError("the registered server did not list a known fix")
    return "the registered server listed a known fix"


async def _list_gotchas(root: Path) -> str:
    from mcp import Client, StdioServerParameters

    program, *arguments = server_argv()
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=root)) as client:
        return str((await client.call_tool("list_gotchas", {})).content)
