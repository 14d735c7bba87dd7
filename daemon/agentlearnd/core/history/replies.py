"""Finds the answer in what a model command printed: past wrappers, prose, code fences and the model's thinking."""

import json
import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

MAX_FALSE_STARTS = 200  # Each costs a pass over the text.
_WRAPPING_KEYS = ("result", "response")

_LANDMARK = re.compile(r'\{\s*"|<(?P<closes>/?)(?P<tag>think(?:ing)?|reasoning)>', re.I)


def wrapper_in(printed: str) -> Json:
    """The object in which a CLI puts the reply, alone or at the end of its messages. Empty if there is none."""
    wrappers = [found for found in _objects(printed) if found.get("type") == "result" or wrapped_text(found)]
    return wrappers[-1] if wrappers and "hints" not in wrappers[-1] else {}


def wrapped_text(wrapper: Json) -> str:
    return next((text for key in _WRAPPING_KEYS if isinstance(text := wrapper.get(key), str)), "")


def answer_in(text: str) -> Json | None:
    """The last object with hints, since a draft comes before the answer. Of a repeated key the first counts."""
    answers = [found for found in _objects(text) if isinstance(found.get("hints"), list)]
    return answers[-1] if answers else None


def _objects(text: str) -> list[Json]:
    """The outermost ones that are not within thinking, whose opening tag some models leave out."""
    found: list[Json] = []
    is_thinking = False
    for piece in _pieces(text):
        if isinstance(piece, dict):
            found += [] if is_thinking else [piece]
        elif not piece["closes"]:
            is_thinking = True
        elif is_thinking:
            is_thinking = False
        else:
            found.clear()
    return found


def _pieces(text: str) -> Iterator[Json | re.Match[str]]:
    """Objects, and the tags that stand outside them."""
    at = false_starts = 0
    while false_starts < MAX_FALSE_STARTS and (landmark := _LANDMARK.search(text, at)):
        at = landmark.end()
        if landmark["tag"]:
            yield landmark
            continue
        try:
            value, at = json.JSONDecoder(object_pairs_hook=_first_of_each).raw_decode(text, landmark.start())
        except (ValueError, RecursionError):
            false_starts += 1
        else:
            yield value


def _first_of_each(pairs: list[tuple[str, Any]]) -> Json:
    first: Json = {}
    for key, value in pairs:
        first.setdefault(key.lower(), value)
    return first
