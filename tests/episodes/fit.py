"""Fit the learner's weights to the episodes, by logistic regression, and write them into its table of signals.

    python -m tests.episodes.fit [--write] [--misses]

The episodes are replayed in this process: as recorded; with other episodes' changes mixed in and their subjects
renamed; with everyday work mixed in; and with that in place of the fix. Those in held_out.txt are scored and never
fitted to. A weight keeps the sign that it has in the table, so that `why` never gives a reason that points the other
way. A signal that the episodes hardly show keeps its weight.
"""

import argparse
import math
import re
from collections import Counter
from pathlib import Path

from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.learning import signals
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.learning.tracker import Tracker
from agentlearnd.core.redaction import Redactor
from tests.episodes.everyday import EVERYDAY_WORK, with_the_fix_unseen
from tests.episodes.score import EPISODES, HELD_OUT, load, names_fix
from tests.episodes.variations import common_words, distractors_of, renamed, with_distractors

ROOT = "/home/dev/src/project"
MIN_SIGHTINGS = 5
ROUNDS = 300
# Each weight is pulled towards this size, so that one of two signals that go together does not take all the weight.
USUAL_WEIGHT, PULL = 1.0, 2.0
# A false lesson costs more than a missing one, and a change that no label speaks of says less than either.
NO_LESSON_COUNTS, UNLABELLED_COUNTS = 4.0, 0.5


def closures_of(episode):
    files = {name: text.replace("{root}", ROOT) for name, text in episode["files"].items()}
    tracker, edits, closures = Tracker(ROOT, Redactor()), [], []
    tracker.text_of = files.get
    for at, step in enumerate(episode["steps"]):
        for name, text in (step.get("write") or step.get("writes") or {}).items():
            after = text and text.replace("{root}", ROOT)
            edits.append(Edit(path=name, before=files.get(name), after=after, at=at))
            files[name] = after
        if "run" in step:
            closures += tracker.finished(read_run(_event(step, at), ROOT, tracker.redactor), edits)
            edits = []
    return closures


def _event(step, at):
    return CommandFinished(
        session=step.get("session") or "a",
        cwd=f"{ROOT}/{step.get('cwd') or ''}".rstrip("/"),
        at=at,
        command=step["run"].replace("{root}", ROOT),
        exit_code=step["exit"],
        output=step["output"].replace("{root}", ROOT),
        env={name: value and value.replace("{root}", ROOT) for name, value in (step.get("env") or {}).items()},
    )


def about_the_error(episode, closures):
    parts = episode["expect"]["error"] if episode["expect"] else []
    return [closure for closure in closures if all(part in closure.cause.error for part in parts)]


def is_right(episode, closures):
    fixes = [render_fix(closure.steps) for closure in about_the_error(episode, closures) if closure.steps]
    return any(names_fix(fix, episode["expect"]) for fix in fixes) if episode["expect"] else not fixes


def examples_of(episode, closures):
    """Yield (its signals, whether it is part of the fix, how much it counts) for each change that was weighed."""
    expect = episode["expect"]
    for closure in about_the_error(episode, closures):
        for weighed in closure.weighed:
            reasons, text = tuple(reason for reason, _ in weighed.signals), render_fix([weighed.step])
            if expect is None:
                yield reasons, False, UNLABELLED_COUNTS if episode.get("made_up") else NO_LESSON_COUNTS
            elif any(noise in text for noise in expect.get("not_fix", [])):
                yield reasons, False, 1.0
            elif weighed.verdict == "needed":
                continue  # Its own score does not decide it.
            elif any(part in text for part in expect["fix"]):
                yield reasons, True, 1.0
            else:
                yield reasons, False, UNLABELLED_COUNTS


def fitted(examples):
    """Returns the weights by reason, with the base under "". Each round is one Newton step for each weight."""
    rows = Counter()
    for reasons, is_fix, counts in examples:
        rows[("", *reasons), is_fix] += counts
    weights = {"": signals.BASE, **{signal.reason: signal.weight for signal in signals.SIGNALS}}
    signs = {reason: math.copysign(1, weight) for reason, weight in weights.items() if reason}
    scores = {row: sum(weights[reason] for reason in row[0]) for row in rows}
    showing = {reason: [row for row in rows if reason in row[0]] for reason in weights}
    for _ in range(ROUNDS):
        for reason, found in showing.items():
            if sum(rows[row] for row in found) < MIN_SIGHTINGS:
                continue
            slope, curve = PULL * (weights[reason] - USUAL_WEIGHT * signs.get(reason, 0)), PULL
            for row in found:
                chance = 1 / (1 + math.exp(-scores[row]))
                slope += rows[row] * (chance - row[1])
                curve += rows[row] * chance * (1 - chance)
            new = weights[reason] - max(-0.5, min(slope / curve, 0.5))
            if reason:
                new = signs[reason] * max(signs[reason] * new, 0.1)
            for row in found:
                scores[row] += new - weights[reason]
            weights[reason] = new
    return weights


def write(weights):
    path = Path(signals.__file__)
    text = re.sub(r"(?m)^BASE = .*", f"BASE = {weights['']:.1f}", path.read_text())
    path.write_text(re.sub(r'-?[\d.]+, "(.*)"\)', lambda row: f'{weights[row[1]]:.1f}, "{row[1]}")', text))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="rewrite the weights; the scores are from before that")
    parser.add_argument("--misses", action="store_true", help="show how the changes of each miss were weighed")
    args = parser.parse_args()
    episodes, held_out = load(EPISODES), set(HELD_OUT.read_text().split())
    pool = distractors_of([episode for episode in episodes if episode["id"] not in held_out])
    common, right, total, examples = common_words(episodes), Counter(), Counter(), []
    for episode in episodes:
        forms = {"as recorded" if episode["expect"] else "no lesson": episode}
        if episode["expect"]:
            forms["with distractors"] = with_distractors(renamed(episode, common), pool, 2, seed=1)
            forms["with everyday work"] = with_distractors(episode, EVERYDAY_WORK, 2)
            if unseen := with_the_fix_unseen(episode):
                forms["fix unseen"] = unseen
        for name, form in forms.items():
            closures, is_held_out = closures_of(form), episode["id"] in held_out
            group = f"{name}, held out" if is_held_out else name
            total[group] += 1
            right[group] += is_right(form, closures)
            if not is_held_out:
                examples += examples_of(form, closures)
                if args.misses and not is_right(form, closures):
                    _show_miss(name, form, closures)
    print("\n".join(f"{group}: {right[group]}/{total[group]}" for group in sorted(total)))
    if args.write:
        write(fitted(examples))


def _show_miss(form, episode, closures):
    print(f"MISS {episode['id']} ({form}): wants {episode['expect'] and episode['expect']['fix']}")
    for closure in closures:
        cause = closure.cause
        print(f"  {cause.fault} {cause.thing} {cause.subject!r}: {cause.error[:110]}")
        print(f"  {closure.reason}: {render_fix(closure.steps)[:120]}")
        for weighed in closure.weighed:
            print(f"    {weighed.score:5.1f} {weighed.verdict}: {render_fix([weighed.step])[:80]}")


if __name__ == "__main__":
    main()
