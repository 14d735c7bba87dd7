"""The `[history]` table."""

from typing import Annotated

from pydantic import Field, PositiveInt, StringConstraints

from agentlearnd.config.section import Section

_Kind = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[\w-]{1,30}$")]
_Start = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class HistorySettings(Section):
    follow: bool = False
    hooked: bool = True
    kinds: dict[_Kind, tuple[_Start, ...]] = Field(default_factory=dict)
    large_output_chars: PositiveInt = 30_000
    large_context_tokens: PositiveInt = 150_000
