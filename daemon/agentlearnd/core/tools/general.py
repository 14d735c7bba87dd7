"""Uses that hold for any program, since subcommands and tasks draw on the same words."""

from agentlearnd.core.tools.given import value_of
from agentlearnd.core.tools.rows import Tool, Use

_SENDING = r"(?i:([\w-]+[:_.-])?(deploy|redeploy|publish|release|upload|ship)([:_.-][\w:.-]+)?)"

ANY_TOOL = Tool("", uses=(Use(_SENDING, sends=True), Use(f"run {_SENDING}", sends=True)))
# For a program that does real work, and whose rows say nothing of these options.
OUTPUT_OPTIONS = ("-o", "--output", "--out", "--outfile", "--output-file")
output_files = value_of(*OUTPUT_OPTIONS)
