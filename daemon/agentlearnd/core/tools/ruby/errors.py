"""Ruby, Bundler, Rake, RSpec and Minitest."""

from agentlearnd.core.diagnosis.family import CERTAIN, FAILED_TEST, SUMMARY, Family, Rule, alone

FAMILY = Family(
    cues=(r":\d+:in [`'].*\([A-Z][\w:]+\)$", r"Failure/Error: "),
    rules=(
        Rule(r"\S+:\d+:in [`'][^']*': ", CERTAIN, alone),
        Rule(r"rake aborted!|Tasks: TOP|bundler: failed to load command|An error occurred while loading", SUMMARY),
        Rule(r"Failure/Error: |rspec \S+:\d+ # ", FAILED_TEST + 1),
    ),
    spellings=((r"^\S+:\d+:in [`'][^']*': (.*?)(?: \(([A-Z][\w:]+)\))?$", r"\2: \1"),),
    test_names=(r"^(\w+#test_\S+) \[", r"^  \d+\) (.+[^:])$"),
    passed=(r"^Bundle complete!",),
)
