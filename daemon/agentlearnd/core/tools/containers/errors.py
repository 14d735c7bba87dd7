"""Docker, BuildKit and Compose."""

from agentlearnd.core.diagnosis.family import SUMMARY, Family, Rule

FAMILY = Family(
    rules=(Rule(r".*process \".*\" did not complete successfully|The command '.*' returned a non-zero", SUMMARY + 1),),
    spellings=(
        (r"^.*(Cannot connect to the Docker daemon).*", r"\1"),
        (r"^.*Bind for \S*:(\d+) failed: (port is already allocated).*", r"\2 :\1"),
        (r"(?:docker: )?Error response from daemon: |failed to solve: |of ref [\w:]+", ""),
    ),
    passed=(r"^Successfully (?:built|tagged) |^#\d+ naming to \S+.* done$",),
)
