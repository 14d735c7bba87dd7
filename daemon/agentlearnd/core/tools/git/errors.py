"""git."""

from agentlearnd.core.diagnosis.family import CERTAIN, FAILED_TEST, STATEMENT, SUMMARY, Family, Rule, alone
from agentlearnd.core.diagnosis.lines import Line, Output


def _rejection(output: Output, line: Line) -> str:
    """A hook's refusal has its reason in what the remote said."""
    said = [above.text for above in output.before(line, 8) if above.raw.startswith("remote:") and above.text]
    return " ".join([line.text, *reversed(said[-2:])]) if "remote rejected" in line.text else line.text


FAMILY = Family(
    cues=(r"^ ! \[", r"^CONFLICT \(", r"^diff --git "),
    rules=(
        Rule(r"! \[(?:remote )?rejected\]", CERTAIN + 0.5, _rejection),
        Rule(r"diff --git ", STATEMENT + 0.15, alone),  # a check that generated or formatted files are unchanged
        Rule(r"CONFLICT \(", CERTAIN + 0.5, alone),
        Rule(r"error: failed to push some refs|Automatic merge failed|fatal: Could not read from remote", SUMMARY),
        Rule(
            r"fatal: (?:no (?:email|name) was given|You are not currently|No configured push|Need to specify)",
            CERTAIN,
            alone,
        ),
        Rule(r"nothing (?:added )?to commit|no changes added to commit", FAILED_TEST, alone),
    ),
    spellings=(
        (r"^diff --git a/(\S+).*", r"changes in file '\1'"),
        (r"(\[(?:remote )?rejected\]) +\S+ -> \S+", r"\1"),
        (r"(would be overwritten by \w+):.*", r"\1"),
        (r"(The current branch) \S+ (has no upstream)", r"\1 \2"),
    ),
)
