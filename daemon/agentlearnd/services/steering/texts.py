"""Makes each kind of text fit to store."""

from agentlearnd.core.errors import UserError
from agentlearnd.core.redaction import REDACTED
from agentlearnd.core.text.terminal import bounded, clipped, one_line, plain_text
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy

MAX_ERROR_CHARS = 500
MAX_PROMPT_CHARS = 20_000
MAX_OUTPUT_CHARS = {"text": 8000, "tool": 1000, "result": 1000, "note": 1000}


class Texts:
    def __init__(self, app: App) -> None:
        self._app = app

    def message(self, text: str, redact: bool) -> str:
        """What is stored is what is delivered, so a message that redaction would change needs its sender's consent."""
        self._app.part(Privacy).require_rules()
        safe = self._redacted(text)
        if (plain := plain_text(safe)) != (safer := self._redacted(plain)):  # Colour codes can split a secret.
            safe = safer
        if safe != text and not redact:
            line = next((line for line in safe.splitlines() if REDACTED in line), safe)
            raise UserError(
                f"nothing was sent: the text seems to hold a secret, and secrets are never stored: {self.error(line)}\n"
                "Name the file or variable that holds it, or pass --redact to send the text as shown."
            )
        return safe

    def error(self, text: str) -> str:
        return clipped(one_line(self._redacted(plain_text(text))), MAX_ERROR_CHARS)

    def output(self, kind: str, text: str) -> str:
        return bounded(self._redacted(plain_text(text)).strip("\n"), MAX_OUTPUT_CHARS[kind])

    def prompt(self, text: str) -> str:
        """A person allows what they read, so control characters are spelled out, and a cut is announced."""
        safe = self._redacted(text)
        shown = "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in safe[:MAX_PROMPT_CHARS])
        hidden = len(safe) - MAX_PROMPT_CHARS
        return f"{shown}\n[{hidden} more characters are not shown]" if hidden > 0 else shown

    def _redacted(self, text: str) -> str:
        if self._app.rules_are_unknown and text:
            return "[not kept: config.toml cannot be read]"
        return self._app.part(Privacy).redactor.text(text)
