"""Harder forms of an episode: with other episodes' changes mixed in, or with its subject renamed.

All functions are pure, over the episodes' JSON, and give the same result for the same seed.

    pool, common = distractors_of(episodes), common_words(episodes)
    harder = with_distractors(renamed(episode, common), pool, 2)
"""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass

from tests.episodes.timeline import describe, failures, is_change, plain_output, stretches, written

MIN_NAME_CHARS = 4
# A word of this many episodes belongs to a tool or to English, not to one project.
COMMON_FROM = 8
WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
QUOTED = re.compile(r"""(?<!\w)['"`‘“][^'"`’”\n]+['"`’”]""")
CHANGES_DIRECTORY = re.compile(r"\b(cd|pushd|popd)\b")
VOWELS, CONSONANTS = "aeiou", "bdfgklmnprstvz"


# Distractors


@dataclass(frozen=True)
class Distractor:
    """A change that fixed another episode."""

    step: dict
    files: dict  # What it edits, as it was before.
    marks: tuple  # A fix that holds one of these names it.


def distractors_of(episodes):
    return [distractor for episode in episodes if episode["expect"] for distractor in _fixing_changes(episode)]


def _fixing_changes(episode):
    opened, passed = stretches(episode)[-1]
    for step in episode["steps"][opened + 1 : passed]:
        if not is_change(step) or step.get("exit") or step.get("cwd") or CHANGES_DIRECTORY.search(step.get("run", "")):
            continue
        parts = [part for part in episode["expect"]["fix"] if part in describe(step) and len(part) >= MIN_NAME_CHARS]
        if parts:
            files = {name: text for name, text in episode["files"].items() if name in written(step)}
            own = {key: value for key, value in step.items() if key != "session"}
            yield Distractor(own, files, (*parts, *written(step), *step.get("env", {})))


def with_distractors(episode, pool, count, seed=0):
    """The episode with `count` distractors between each pass and the failure before it.

    Each inserted step has `"distractor": true`, and `expect.not_fix` gains its marks. An episode without a lesson is
    returned as it is: after a real change, its label would no longer hold.
    """
    if not episode["expect"]:
        return episode
    chance = random.Random(f"{seed} {episode['id']}")
    candidates = iter(chance.sample(pool, len(pool)))
    for opened, passed in reversed(stretches(episode)):
        for inserted in range(count):
            fitting = (candidate for candidate in candidates if _fits(candidate, episode))
            if (distractor := next(fitting, None)) is None:
                raise ValueError(f"too few distractors fit {episode['id']}")
            episode = _inserted(episode, distractor, chance.randint(opened + 1, passed + inserted))
    return episode


def _fits(distractor, episode):
    """False if it touches the episode's files, or if a fix could not tell the two apart."""
    own_text = json.dumps(episode, ensure_ascii=False)
    if any(json.dumps(mark, ensure_ascii=False)[1:-1] in own_text for mark in distractor.marks):
        return False
    its_text = " ".join([describe(distractor.step), *distractor.marks])
    if any(part in its_text for part in episode["expect"]["fix"]):
        return False
    own_paths = [*episode["files"], *(name for step in episode["steps"] for name in written(step))]
    return not any(_overlap(one, other) for one in written(distractor.step) for other in own_paths)


def _overlap(one, other):
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")


def _inserted(episode, distractor, at):
    steps, expect = episode["steps"], episode["expect"]
    step = {**distractor.step, "distractor": True}
    if "run" in step:  # It is typed in the terminal, and the folder, of the command that follows it.
        following = next(later for later in steps[at:] if "run" in later)
        step |= {key: following[key] for key in ("session", "cwd") if key in following}
    return {
        **episode,
        "files": episode["files"] | distractor.files,
        "steps": [*steps[:at], step, *steps[at:]],
        "expect": {**expect, "not_fix": [*expect.get("not_fix", []), *distractor.marks]},
    }


# Renaming


def common_words(episodes):
    counts = Counter(word for episode in episodes for word in _words_of(episode))
    return frozenset(word for word, count in counts.items() if count >= COMMON_FROM)


def _words_of(episode):
    texts = [*episode["files"], *episode["files"].values()]
    texts += [f"{describe(step)} {plain_output(step)}" for step in episode["steps"]]
    return set(WORD.findall(" ".join(texts).lower()))


def subject_of(episode, common):
    """The name that the labelled error is about, or None if its line holds none that is the project's own.

    That is an uncommon word, quoted in the line or part of the label, which the project's files or commands hold too.
    """
    if not episode["expect"]:
        return None
    parts = episode["expect"]["error"]
    output = plain_output(episode["steps"][failures(episode)[0]])
    line = next((line for line in output.splitlines() if parts[0] in line), " ".join(parts))
    ranked = WORD.findall(" ".join([*QUOTED.findall(line), *parts]))
    own = " ".join([*episode["files"], *episode["files"].values(), *map(describe, episode["steps"])])
    own_words = set(WORD.findall(own))
    reserved = " ".join([episode["tool"].lower(), "root", *(_words_of(episode) & common)])
    names = (word for word in ranked if len(word) >= MIN_NAME_CHARS and word in own_words)
    return next((name for name in names if name.lower() not in reserved), None)


def renamed(episode, common, seed=0):
    """The episode with a made-up subject, of the same shape, in its files, commands, outputs and labels."""
    if (subject := subject_of(episode, common)) is None:
        return episode
    chance = random.Random(f"{seed} {episode['id']}")
    made_up = "".join(_another_letter(letter, chance) for letter in subject.lower())
    pattern = re.compile(re.escape(subject), re.IGNORECASE)

    def in_same_case(found):
        return "".join(new.upper() if old.isupper() else new for old, new in zip(found[0], made_up, strict=True))

    def rename(value, keys_too=False):
        if isinstance(value, str):
            return pattern.sub(in_same_case, value)
        if isinstance(value, list):
            return [rename(item) for item in value]
        if isinstance(value, dict):
            return {
                rename(key) if keys_too else key: rename(item, key in ("files", "write", "writes", "env"))
                for key, item in value.items()
            }
        return value

    return rename(episode) | {key: episode[key] for key in ("id", "tool", "kind")}


def _another_letter(letter, chance):
    if not letter.isalpha():
        return letter
    return chance.choice((VOWELS if letter in VOWELS else CONSONANTS).replace(letter, ""))
