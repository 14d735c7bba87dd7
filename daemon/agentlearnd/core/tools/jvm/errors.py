"""Java, Maven and Gradle."""

from agentlearnd.core.diagnosis.family import CERTAIN, NOISE, SUMMARY, Family, Rule
from agentlearnd.core.diagnosis.lines import Line, Output


def _with_symbol(output: Output, line: Line) -> str:
    symbol = next((below.text for below in output.after(line, 4) if below.text.startswith("symbol:")), "")
    return f"{line.text} {symbol}"


FAMILY = Family(
    rules=(
        Rule(r".*cannot find symbol$", CERTAIN, _with_symbol),
        Rule(r"COMPILATION ERROR|Tests run: |(?:\[ERROR\] )?Some problems were|The build could not read", SUMMARY),
        Rule(
            r"FAILURE: Build|Execution failed for task|> Task \S+ FAILED"
            r"|.*(?:Compilation failure|There are test failures)",
            SUMMARY,
        ),
        Rule(r"-> \[Help|\[Help \d|\* (?:What went wrong|Try)", NOISE),
    ),
    spellings=(
        (r'Exception in thread "[^"]*" |-> \[Help \d\]|Failed to execute goal (?:\S+ \(\S+\) )?on project \S+', ""),
    ),
    test_names=(r"^\S+ > (.+) FAILED$", r"^\[ERROR\] (\S+).*<<< FAILURE!"),
    passed=(r"^(?:\[INFO\] )?BUILD SUCCESS",),
    failed=(r"^(?:\[INFO\] )?BUILD FAIL",),
)
