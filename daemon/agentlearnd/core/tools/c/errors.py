"""C and C++ compilers, linkers, make, CMake and Ninja."""

from agentlearnd.core.diagnosis.family import CERTAIN, NOISE, SUMMARY, Family, Rule, alone

FAMILY = Family(
    cues=(r": \*\*\* ", r"multiple definition of"),
    rules=(
        Rule(
            r"g?make(?:\[\d+\])?: (?:\*\*\* (?:\[|Waiting)|Target .* not remade)|ninja: build stopped|FAILED: ",
            SUMMARY,
            alone,
        ),
        Rule(r"g?make(?:\[\d+\])?: (?:Entering|Leaving|\[.*\(ignored\))|cc1\w*: (?:all|some) warnings being", NOISE),
        Rule(
            r"collect2: |\S+: error: linker command failed|Configuring incomplete|CMake Generate step failed", SUMMARY
        ),
        Rule(r"g?make\[\d+\] ?: [^*:/]+/[^:]*$", NOISE),  # entering or leaving a folder, in any language
        Rule(r"\S+:\d+: recipe for target .* failed", SUMMARY, alone),
        Rule(r"\S+: \*\*\* |.*: (?:undefined reference to|multiple definition of) ", CERTAIN, alone),
        Rule(r"\S+: \S+:\d+: .*Assertion .* failed", CERTAIN, alone),
    ),
    spellings=(
        (r"^.*(?:undefined reference to|undefined symbol:) [`'‘]?([^'’]+).*", r"undefined reference to '\1'"),
        (r"^.*(multiple definition of \S+').*", r"\1"),
        (r"^.*error: '?([\w./+-]+\.h\w*)(?:: No such file or directory|' file not found).*", r"no header '\1'"),
        (r"CMake Error(?: at \S+ \(\w+\)| in \S+)?:|^\S+: \*\*\*|, needed by .*|\s+Stop\.$", ""),
    ),
    passed=(r"^100% tests passed|^\[100%\] Built target \S+\s*\z|^-- Build files have been written to: .*\s*\z",),
    failed=(r"^g?make(?:\[\d+\])?: \*\*\* |^ninja: build stopped|^-- Configuring incomplete",),
)
