"""rustc and Cargo."""

from agentlearnd.core.diagnosis.family import FAILED_TEST, SUMMARY, Family, Rule, alone

FAMILY = Family(
    rules=(
        Rule(r"error: (?:could not compile|aborting due to|test failed, to rerun|\d+ targets? failed)", SUMMARY),
        Rule(r"error: (?:failed to run custom build command|linking with .* failed)", SUMMARY + 1),
        Rule(r"test \S+ \.\.\. FAILED", FAILED_TEST, alone),
    ),
    spellings=(
        (r"thread '[^']*' (?:\(\d+\) )?panicked at \S+ ?", ""),
        (r"(could not execute process `\S+)[^`]*", r"\1"),
    ),
    test_names=(r"^---- (\S+) stdout ----",),
    passed=(r"^test result: ok\.", r"^\s+Finished .* in [\dm .]+s\s*\z"),
    failed=(r"^test result: FAILED|^error: could not compile",),
)
