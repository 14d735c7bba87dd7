"""The go command."""

from agentlearnd.core.diagnosis.family import CERTAIN, DECISIVE, LIKELY, NOISE, SUMMARY, Family, Rule, alone

FAMILY = Family(
    cues=(r"^go: ", r"^\s*\S+\.go:\d+:(?:\d+:)? \S"),
    rules=(
        Rule(
            r"go: (?:downloading|finding|found|added|upgraded|downgraded|removed|extracting|creating new|to add"
            r"|warning)",
            NOISE,
        ),
        Rule(r"go: |(?:vet: )?\S+\.go:\d+:\d+: ", CERTAIN),
        Rule(r"FAIL(?:$|\t)", SUMMARY, alone),
        Rule(r"\? +\t?\S+\s+\[no test files\]", NOISE),
        Rule(r"panic: ", DECISIVE, alone),
        Rule(r"\S+_test\.go:\d+: .*\b(?:want|got|expected)\b", LIKELY),
    ),
    spellings=((r" \[recovered.*?\]|^vet: ", ""), (r"(inconsistent vendoring) in .*", r"\1")),
    test_names=(r"^\s*--- FAIL: ([^\s/]+)",),
    passed=(r"^ok  +\t?\S+\s+(?:[\d.]+s|\(cached\))|^PASS\s*\z",),
    failed=(r"^FAIL\b|^\s*--- FAIL|^exit status [1-9]",),
)
