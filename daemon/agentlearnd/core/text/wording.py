"""Small pieces of English."""

_TIME_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def span(seconds: float) -> str:
    """A length of time in its largest unit, as in "3 h"."""
    for unit, size in _TIME_UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def duration(seconds: float) -> str:
    """A measured time, to about two figures."""
    for unit, size in _TIME_UNITS:
        if seconds >= 1.5 * size:
            decimals = 1 if seconds < 10 * size else 0
            return f"{seconds / size:.{decimals}f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
