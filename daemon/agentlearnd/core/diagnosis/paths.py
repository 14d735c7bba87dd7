"""The files that an error and its stack name."""

from agentlearnd.core.text.scanning import regex

MAX_PATHS = 12
_NAMED = (
    r"(?<![\w./@:~+-])(?:[\w.~@+/-]*\.[A-Za-z]\w{0,9}|\.{0,2}/[\w.@+/-]*\w"
    r"|(?:[\w./-]*/)?(?:Make|Docker|Gem|[Jj]ust)file)(?![\w(/-]|\.\w)"
)
_LOCATED = (
    r"""File "([^"<]+)"|(?:(?<=file://)|(?<![\w./@:~+-]))([\w.~@+/-]*(?:\.[A-Za-z]\w*|file))(?::\d|\(\d+,| line \d)"""
    r"""|^([\w./-]*/[\w.-]+\.\w+)$"""
)
_FOREIGN = r"site-packages/|node_modules/|^/usr/|/\.(?:cargo|rustup|pyenv|nvm)/|/go/pkg/|^/rustc/"


def named_paths(error: str, lines: list[str], at: int) -> tuple[str, ...]:
    """Those in the error first, then by distance from line `at`; installed libraries come last."""
    paths = regex(_NAMED).findall(error)
    for number in sorted(range(len(lines)), key=lambda number: abs(number - at - 0.1)):
        line = lines[number][:300]
        if "warning" not in lines[number] and ("." in line or "file" in line or "File" in line):
            paths += ["".join(groups) for groups in regex(_LOCATED).findall(line)]
    ordered = sorted(dict.fromkeys(paths), key=lambda path: regex(_FOREIGN).search(path) is not None)
    return tuple(ordered[:MAX_PATHS])
