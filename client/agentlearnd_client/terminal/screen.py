"""Just enough of a terminal to read back the line that a user edited, and to know where the cursor is."""

_LONGEST_SEQUENCE = 4096


def last_line(echo: bytes, columns: int) -> str:
    """The last line with text on it, after the cursor movements that line editors use. Wrapped rows are one line."""
    text = echo.decode(errors="replace")
    cells: list[str] = []
    finished = ""
    cursor = position = 0
    while position < len(text):
        char = text[position]
        position += 1
        if char >= " ":
            cells += " " * (cursor - len(cells))
            cell_count = width(char)
            cells[cursor : cursor + cell_count] = [char, ""][:cell_count]
            cursor += cell_count
        elif char == "\b":
            cursor = max(cursor - 1, 0)
        elif char == "\r":
            cursor -= cursor % columns
        elif char == "\n" and len(cells) > cursor - cursor % columns + columns:
            cursor += columns
        elif char == "\n":
            finished = "".join(cells).rstrip() or finished
            cells, cursor = [], 0
        elif char == "\x1b":
            end = sequence_end(text, position)
            if text.startswith("[", position):
                cursor = _apply(text[position + 1 : end], cells, cursor, columns)
            position = end
    return "".join(cells).rstrip() or finished


def visible(text: str) -> str:
    """Without escape sequences."""
    first, *others = text.split("\x1b")
    return first + "".join(part[sequence_end(part, 0) :] for part in others)


def at_line_start(output: bytes) -> bool:
    return visible(output.decode(errors="replace"))[-1:] in ("", "\n", "\r")


def is_answer(keys: bytes) -> bool:
    """Whether this input is only the terminal's own: its answers to a program's queries, or a change of focus."""
    text = keys.decode(errors="replace").replace("\x1b\\", "\a")
    first, *sequences = text.split("\x1b")
    return not first and all(map(_is_report, sequences))


def _is_report(sequence: str) -> bool:
    if sequence.startswith(("]", "P")):
        return sequence.endswith("\a")
    is_whole = sequence.startswith("[") and sequence_end(sequence, 0) == len(sequence)
    return is_whole and (sequence.startswith(("[?", "[>")) or sequence.endswith(("R", "I", "O")))


def width(char: str) -> int:
    if char < "\u1100":
        return 1
    from unicodedata import east_asian_width

    return 2 if east_asian_width(char) in "WF" else 1


def sequence_end(text: str, position: int) -> int:
    kind = text[position : position + 1]
    if kind not in ("[", "]", "P", "_"):
        return position + (2 if kind in ("(", ")") else 1)
    for end in range(position + 1, min(len(text), position + _LONGEST_SEQUENCE)):
        if "@" <= text[end] <= "~" if kind == "[" else text[end] in "\a\x1b":
            return end + (text[end] != "\x1b")
    return len(text)


def _apply(sequence: str, cells: list[str], cursor: int, columns: int) -> int:
    number, action = sequence[:-1], sequence[-1:]
    count = min(int(number), 1000) if number.isdecimal() and len(number) < 6 else 1
    row_end = cursor - cursor % columns + columns
    if action == "K" and len(cells) > row_end:
        cells[cursor:row_end] = " " * (row_end - cursor)
    elif action in ("K", "J"):
        del cells[cursor:]
    elif action == "P":
        del cells[cursor : cursor + count]
        cells[row_end - count : row_end - count] = " " * count
    elif action == "@":
        cells[cursor:cursor] = " " * count
        del cells[row_end : row_end + count]
    moves = {"C": count, "D": -count, "A": -count * columns, "B": count * columns, "H": -cursor}
    return max(cursor + moves.get(action, 0), 0)
