"""Reads the shells' own listings of exports and aliases, and says what changed."""

MAX_VALUE_CHARS = 8192
# What shells, line editors, prompts and terminals keep for themselves.
_BOOKKEEPING = """PWD OLDPWD _ SHLVL LINES COLUMNS PS0 PS1 PS2 PROMPT_COMMAND HISTCONTROL HISTCMD LINENO BASH_COMMAND
CMD_DURATION LS_COLORS""".split()
_BOOKKEEPING_PREFIXES = (
    *("__", "AGENTLEARND_", "READLINE_", "BLE_", "_ble_", "ble_", "bleopt_"),
    *("DIRENV_", "STARSHIP_", "ATUIN_", "_ZO_", "_P9K_", "MCFLY_", "POSH_"),
    *("VSCODE_", "_INTELLIJ_", "KITTY_", "GHOSTTY_", "WEZTERM_", "ITERM_"),
)
# When one of these changes, a tool has set the variables from a prompt hook of its own.
_TOOL_STATE = ("DIRENV_DIFF", "__MISE_DIFF")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "E": "\x1b", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}


def entries(listing: str, shell: str) -> dict[str, str]:
    """Each name with its value, still quoted."""
    if shell == "fish":
        return dict(line.partition(" ")[::2] for line in listing.split("\n") if line)
    # A value in bash's listing can span lines, but there each entry begins with the same word.
    keyword = next((word for word in ("declare -", "export ", "alias ") if listing.startswith(word)), "")
    found = {}
    pieces = iter(("\n" + listing.removesuffix("\n")).split("\n" + keyword)[1:])
    for entry in pieces:
        name, equals, value = entry.partition("=")
        while value.startswith('"') and _is_open(value) and (rest := next(pieces, None)) is not None:
            value += "\n" + keyword + rest
        if equals:
            found[name.rpartition(" ")[2].strip("'")] = value
    return found


def _is_open(quoted: str) -> bool:
    return not quoted[1:].replace("\\\\", "").replace('\\"', "").endswith('"')


def changes(before: str, after: str, shell: str, command: str) -> dict[str, str | None]:
    """The variables that `command` changed; None stands for unset."""
    if before == after:
        return {}
    old, new = entries(before, shell), entries(after, shell)
    names = {name for name, _ in old.items() ^ new.items()}
    if names.intersection(_TOOL_STATE):
        names = {name for name in names if name in command}
    changed: dict[str, str | None] = {}
    for name in sorted(names):
        size = max(len(old.get(name, "")), len(new.get(name, "")))
        if name in _BOOKKEEPING or name.startswith(_BOOKKEEPING_PREFIXES) or size > MAX_VALUE_CHARS:
            continue
        changed[name] = _value(name, new[name], shell) if name in new else None
    return {name: value for name, value in changed.items() if value != command}  # Some prompts note the last line.


def too_large(listing: str, shell: str) -> list[str]:
    """The variables that are never reported, and that a hook can safely leave out."""
    if len(listing) <= MAX_VALUE_CHARS:
        return []
    large = [name for name, value in entries(listing, shell).items() if len(value) > MAX_VALUE_CHARS]
    return [name for name in large if name.isidentifier() and not name.endswith(("PATH", *_TOOL_STATE))]


def _value(name: str, quoted: str, shell: str) -> str:
    if shell != "fish":
        return " ".join(unquote(quoted, shell))
    # fish puts quotes around a value with a space, and around a list's items, without escaping anything.
    is_raw = quoted.startswith("'") and quoted.endswith("'") and " " in quoted
    items = quoted[1:-1].replace("'  '", "' '").split("' '") if is_raw else unquote(quoted, shell)
    return (":" if name.endswith("PATH") else " ").join(items)


def unquote(text: str, shell: str) -> list[str]:
    """The words of `text`, as that shell quotes them in a listing."""
    words: list[bytearray] = []
    quote, position, between = "", 0, True
    while position < len(text):
        char = text[position]
        position += 1
        if not quote and char == " ":
            between = True
            continue
        if between:
            words.append(bytearray())
            between = False
        if quote and char == quote[-1]:
            quote = ""
        elif not quote and char in "'\"":
            quote = char
        elif not quote and char == "$" and text.startswith("'", position):
            quote, position = "$'", position + 1
        elif char == "\\" and (quote == "$'" or (shell == "fish" and not quote)):
            value, position = _escape(text, position)
            words[-1] += value
        else:
            if char == "\\" and (quote != "'" or shell == "fish"):
                char, position = text[position : position + 1], position + 1
            words[-1] += char.encode(errors="surrogateescape")
    return [word.decode(errors="replace") for word in words]


def _escape(text: str, position: int) -> tuple[bytes, int]:
    char = text[position : position + 1]
    try:
        if char in ("x", "X"):
            return bytes([int(text[position + 1 : position + 3], 16)]), position + 3
        if char.isdigit():
            return bytes([int(text[position : position + 3], 8)]), position + 3
        if text.startswith(("C-", "c"), position):
            position += 2 if char == "C" else 1
            return bytes([ord(text[position : position + 1]) & 0x1F]), position + 1
    except (ValueError, TypeError):
        pass
    return _ESCAPES.get(char, char).encode(errors="surrogateescape"), position + 1
