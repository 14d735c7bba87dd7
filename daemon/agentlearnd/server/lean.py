"""Keeps out of the daemon what its libraries load and it never uses."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, cast

_modules = cast(dict[str, Any], sys.modules)


class _Placeholder(ModuleType):
    """Stands in for a module whose names an importer only copies, for features that the daemon does not use."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return 0 if name.isupper() else type(name, (Exception,), {})


def import_libraries() -> None:
    """Call it before anything imports them. Whoever imports a left-out module later gets the real one."""
    _import_without("watchfiles", "watchfiles.run")  # It restarts processes, with multiprocessing.
    # A plug-in of pydantic's would be shown every report, before redaction.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    with suppress(ModuleNotFoundError):
        _import_without("pydantic.plugin._loader", "importlib.metadata")


def _import_without(wanted: str, unused: str) -> None:
    placeholder = _modules.setdefault(unused, _Placeholder(unused))
    try:
        import_module(wanted)
    finally:
        if isinstance(placeholder, _Placeholder):
            del _modules[unused]
