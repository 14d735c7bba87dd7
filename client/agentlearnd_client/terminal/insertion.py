"""Opens rows above a prompt that is already drawn. Nothing is erased, and the line editor finds its cursor unmoved."""

from agentlearnd_client.terminal.screen import sequence_end, visible, width

# Sequences after which the cursor's row is not known: absolute moves, scrolling, and other screens.
_LOSES_PLACE = ("H", "f", "d", "r", "L", "M", "S", "T", "[2J", "[3J", "1049h", "1047h", "?47h")


def insert_above(drawn: bytes, lines: list[str], columns: int, rows: int) -> bytes | None:
    """What puts `lines` where `drawn` began. None when that place cannot be told, or would scroll away."""
    up = _rows_down(drawn.decode(errors="replace"), columns) if columns else None
    if up is None:
        return None
    height = sum(1 + (_rows_down(visible(line) + "\r", columns) or 0) for line in lines)
    if up + height >= rows:
        return None
    make_room = "\n" * height + f"\x1b[{height}A"
    go_up = f"\x1b[{up}A" if up else ""
    text = "\r\n".join(lines)
    return f"{make_room}\x1b7{go_up}\r\x1b[0m\x1b[{height}L{text}\r\n\x1b8\x1b[{height}B".encode()


def is_on_a_new_row(output: bytes) -> bool:
    """Whether nothing but whole sequences that move nowhere has followed the last line."""
    _, newline, rest = output.decode(errors="replace").rpartition("\n")
    return bool(newline) and not visible(rest).strip("\r") and _rows_down(rest, 2) == 0


def _rows_down(text: str, columns: int) -> int | None:
    """How far below its start the cursor ends. None too when the text stops inside a character or a sequence."""
    row = column = position = 0
    saved = (0, 0)
    while position < len(text):
        char = text[position]
        position += 1
        if char == "\x1b":
            end = sequence_end(text + "\0", position)
            sequence, position = text[position:end], end
            if end > len(text) or sequence in ("c", "M") or (sequence[0] == "[" and sequence.endswith(_LOSES_PLACE)):
                return None
            if sequence in ("7", "[s"):
                saved = (row, column)
            elif sequence in ("8", "[u"):
                row, column = saved
            elif sequence[0] == "[":
                row, column = _moved(sequence[1:], row, column, columns)
        elif char >= " ":
            if column + width(char) > columns:
                row, column = row + 1, 0
            column += width(char)
        elif char == "\n":
            row += 1
        else:
            column = {"\r": 0, "\b": max(column - 1, 0), "\t": min(column // 8 * 8 + 8, columns - 1)}.get(char, column)
    return None if row < 0 or column >= columns or text.endswith("\ufffd") else row


def _moved(sequence: str, row: int, column: int, columns: int) -> tuple[int, int]:
    number, action = sequence[:-1], sequence[-1:]
    count = max(int(number), 1) if number.isdecimal() and len(number) < 6 else 1
    inside = min(column, columns - 1)
    places = {
        "A": (row - count, inside),
        "B": (row + count, inside),
        "C": (row, min(column + count, columns - 1)),
        "D": (row, max(inside - count, 0)),
        "E": (row + count, 0),
        "F": (row - count, 0),
        "G": (row, min(count, columns) - 1),
    }
    return places.get(action, (row, column))
