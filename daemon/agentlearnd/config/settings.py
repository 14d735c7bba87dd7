"""Reads and validates `config.toml`."""

import os
import re
import stat
import tomllib
from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from agentlearnd.config.agents import AgentSettings
from agentlearnd.config.analyst import AnalystSettings
from agentlearnd.config.control import ControlSettings
from agentlearnd.config.history import HistorySettings
from agentlearnd.config.privacy import PrivacySettings
from agentlearnd.config.section import Section
from agentlearnd.core.errors import UserError

MAX_CONFIG_BYTES = 1 << 20
_SPEAKS_OF_PRIVACY = re.compile("priv|ignor|redact", re.I)


class LearningSettings(Section):
    pending_hours: PositiveFloat = 24
    pending_commands: PositiveInt = 200
    universal: bool = True
    announce: bool = True
    watchers: bool = True


class RetentionSettings(Section):
    history_days: PositiveFloat = 365
    history_rows: PositiveInt = 20_000


class Settings(Section):
    learning: LearningSettings = Field(default_factory=LearningSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)
    agents: AgentSettings = Field(default_factory=AgentSettings)
    history: HistorySettings = Field(default_factory=HistorySettings)
    control: ControlSettings = Field(default_factory=ControlSettings)
    analyst: AnalystSettings = Field(default_factory=AnalystSettings)


def load_settings(path: Path) -> Settings:
    """A missing file gives the defaults; a bad one raises a UserError that names the key."""
    try:
        return Settings.model_validate(tomllib.loads(_text_of(path)))
    except ValidationError as error:
        raise UserError(f"{path}: {describe_invalid(error)}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None


def asks_no_more_than(path: Path, rules: PrivacySettings) -> bool:
    """Whether a file that does not load is sure to hold no privacy rule beyond these."""
    try:
        text = _text_of(path)
        if not _SPEAKS_OF_PRIVACY.search(text):
            return True
        tables = {name.lower(): table for name, table in tomllib.loads(text).items()}
        own = PrivacySettings.model_validate(tables.pop("privacy", {}))
    except (UserError, ValueError, RecursionError):
        return False
    return own == rules and not _SPEAKS_OF_PRIVACY.search(repr(tables))


def _text_of(path: Path) -> str:
    try:
        info = path.stat()
        if not stat.S_ISREG(info.st_mode) and path.resolve() != Path(os.devnull):
            raise UserError(f"{path}: not a regular file")
        if info.st_size > MAX_CONFIG_BYTES:
            raise UserError(f"{path}: larger than the limit of 1 MiB")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        if any(step.is_symlink() and not step.exists() for step in (path, *path.parents)):
            raise UserError(f"{path}: a link leads to a file that is not there") from None
        return ""
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def describe_invalid(error: ValidationError) -> str:
    """Names each bad key, and never its value, which may be a secret."""
    plain = {"extra_forbidden": "unknown key", "tuple_type": "should be a list", "model_type": "should be a table"}
    described = []
    for problem in error.errors(include_input=False)[:5]:
        key = ".".join(map(str, problem["loc"]))
        message = plain.get(problem["type"], problem["msg"])
        described.append(f"{key}: {message}" if problem["loc"] else message)
    return "; ".join(described)
