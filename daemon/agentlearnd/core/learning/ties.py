"""Settles a near tie between changes, once the same failure has been fixed again."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.learning.closure import Closure, Weighed
from agentlearnd.core.learning.merging import includes


def untied(closure: Closure, last_time: Sequence[Weighed]) -> Closure:
    """Returns it as a lesson if some of the tied changes were among the tied ones last time too."""
    earlier = [weighed.step for weighed in last_time if weighed.verdict == "tied"]
    again = [weighed for weighed in closure.weighed if weighed.verdict == "tied" and includes(earlier, [weighed.step])]
    if not again:
        return closure
    weighed = tuple(replace(each, verdict="chosen") if each in again else each for each in closure.weighed)
    return replace(closure, reason="fixed", steps=tuple(each.step for each in again), weighed=weighed)
