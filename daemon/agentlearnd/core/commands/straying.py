"""A path that is spelled from further up, by someone who has lost track of their shell's directory."""

from collections.abc import Iterable


def strayed_path(words: Iterable[str], directory: str, subject: str) -> str:
    """Returns the missing `subject` as it was typed, if it begins as the shell's `directory` ends, or else ""."""
    subject = _plain(subject)
    if subject and _ends_with(directory, subject):  # A `cd` to where the shell is.
        return subject
    path = path_as_typed(words, subject)
    return path if path and base_of(path, directory) else ""


def path_as_typed(words: Iterable[str], subject: str) -> str:
    """Returns the relative path among the words that an error names as its `subject`, or ""."""
    paths = (_plain(word) for word in words if not word.startswith(("-", "/")))
    return next((path for path in paths if path and _ends_with(_plain(subject), path)), "")


def base_of(path: str, directory: str) -> str:
    """Returns the folder from which `path` leads back into `directory`, or "" if there is none."""
    folders = directory.split("/") if directory != "." else []
    for depth in range(len(folders)):
        if f"{path}/".startswith("/".join(folders[depth:]) + "/"):
            return "/".join(folders[:depth]) or "."
    return ""


def _plain(path: str) -> str:
    return path.removeprefix("./").removesuffix("...").rstrip("/")


def _ends_with(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")
