"""Says where a session wasted tokens. It may run the user's model command, so it never runs in the daemon."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlearnd.config.analyst import SETTINGS_FILE
from agentlearnd.config.places import find_places
from agentlearnd.config.settings import Settings, load_settings
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.history.analysis import Advice, advice_by_rule, advice_in, prompt_for
from agentlearnd.core.history.digest import Digest, abridged
from agentlearnd.core.history.replies import answer_in, wrapped_text, wrapper_in
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, one_line, plain_text
from agentlearnd.harnesses.claude_code import one_shot
from agentlearnd.harnesses.reading import Source, Tally
from agentlearnd.harnesses.transcripts import family_of
from agentlearnd.services.history.digesting import digest_sources, find_sources
from agentlearnd.workspace.identity import identify
from agentlearnd.workspace.ignoring import Ignored
from agentlearnd.workspace.model_command import ask_model
from agentlearnd_client.autostart import call
from agentlearnd_client.connection import DaemonError

_RUN_FIELDS = ("position", "fresh", "started_at", "ended_at", "outcome", "context_tokens")


@dataclass(frozen=True, slots=True)
class Request:
    cwd: str  # in the session's project
    settings: Settings
    digest: Digest
    prompt: str


def prepare(cwd: str, session: str | None = None) -> Request:
    """For the session with this id or prefix, or else the latest in the project of `cwd`."""
    settings = load_settings(find_places().config_file)
    runs = _attempt("agent.runs", cwd=cwd, session=session) if session else None
    wanted = runs[-1]["conversation"] or session if runs else session
    digest = _named(wanted, settings) if wanted else _latest(cwd, settings)
    if Ignored(settings.privacy).covers(digest["cwd"]):
        raise UserError("that session ran in a folder that `ignore_directories` covers")
    if session and digest["cwd"].startswith("/"):
        cwd = digest["cwd"]
    runs = [{name: run[name] for name in _RUN_FIELDS} for run in runs or call("agent.runs", cwd=cwd)]
    # A stored digest may be older than a redaction pattern.
    return Request(cwd, settings, digest, Redactor(settings.privacy.redact).text(prompt_for(digest, runs)))


def analyze(request: Request, *, apply: bool = False) -> dict[str, Any]:
    """Blocks until the model answers. A failure is stored and returned, as `state` "failed" with an `error`."""
    analyst, history, session = request.settings.analyst, request.settings.history, request.digest["id"]
    # The default command is only an offer; one that the user chose must not fail in silence.
    has_model = analyst.command and ("command" in analyst.model_fields_set or shutil.which(analyst.command[0]))
    result: dict[str, Any] = {"state": "failed", "source": "model" if has_model else "rules", "hints": [], "limits": {}}
    result |= {"cost_usd": None, "error": "interrupted", **call("analysis.start", cwd=request.cwd, session=session)}
    try:
        if has_model:
            advice = _from_model(request, result)
        else:
            advice = advice_by_rule(request.digest, history.large_output_chars, history.large_context_tokens)
        result |= {"state": "done", "hints": advice.hints, "limits": advice.limits, "error": None}
    except UserError as error:
        result["error"] = clip(str(error), 1000)
    finally:
        call("analysis.finish", **result)
    if applied := apply and bool(result["limits"]):
        call("agent.limits", cwd=request.cwd, **result["limits"])
    return {"session": session, **result, "applied": applied}


def _from_model(request: Request, result: dict[str, Any]) -> Advice:
    """The cost goes straight into `result`, since a useless reply is paid for too."""
    analyst, redactor = request.settings.analyst, Redactor(request.settings.privacy.redact)
    files = {}
    if SETTINGS_FILE in analyst.command:
        folders = dict.fromkeys(map(Path, (identify(request.cwd).root, request.digest["cwd"] or request.cwd)))
        files[SETTINGS_FILE] = json.dumps(one_shot.settings_for(list(folders)))
    done = ask_model(analyst.command, request.prompt, analyst.timeout_seconds, one_shot.VARIABLES, files)
    wrapper = wrapper_in(done.stdout)
    cost, inner = wrapper.get("total_cost_usd"), wrapped_text(wrapper)
    result["cost_usd"] = cost if isinstance(cost, int | float) and 0 <= cost < 1e9 else None
    if done.returncode or wrapper.get("is_error"):
        said = one_line(redactor.text(bounded(plain_text(inner or done.stderr or done.stdout), 2000)))
        raise UserError(f"the model command failed (exit {done.returncode}): {clip(said, 400) or 'it printed nothing'}")
    return advice_in(wrapper.get("structured_output") or answer_in(inner if wrapper else done.stdout), redactor)


def _named(prefix: str, settings: Settings) -> Digest:
    sources = find_sources(None, Tally())
    ids = {source.session.id for source in sources if source.session.id.startswith(prefix)}
    if prefix not in ids and len(ids) > 1:
        raise UserError(f"several sessions start with {prefix!r}")
    source = next((source for source in sources if source.session.id == min(ids, default=None)), None)
    if source and (digest := _fresh(source, sources, settings)):
        return digest
    try:
        stored: Digest = call("session", id=prefix)
    except DaemonError as error:
        raise UserError(f"{error}, and no transcript in the agents' folders can be used") from None
    return stored


def _latest(cwd: str, settings: Settings) -> Digest:
    sources, project = find_sources(None, Tally()), identify(cwd).id
    folders = {source.session.cwd for source in sources if source.session.cwd.startswith("/")}
    here = {folder for folder in folders if identify(folder).id == project}
    candidates = [source for source in reversed(sources) if source.session.cwd in here and not source.session.parent]
    fresh = next(filter(None, (_fresh(source, sources, settings) for source in candidates)), None)
    found = [digest for digest in (fresh, *call("sessions", cwd=cwd)) if digest and not digest["parent"]]
    if not found:
        raise UserError("no agent session has run in this project; name one, or mine it with `learn --mine PATH`")
    return max(found, key=lambda digest: digest["ended_at"])


def _fresh(source: Source, sources: list[Source], settings: Settings) -> Digest | None:
    family = [other for other in sources if family_of(other) == family_of(source)]
    digests = digest_sources(family, settings, Tally(), Ignored(settings.privacy))
    return next((abridged(digest) for digest in digests if digest["id"] == source.session.id), None)


def _attempt(method: str, /, **params: Any) -> Any:
    try:
        return call(method, **params)
    except DaemonError:
        return None
