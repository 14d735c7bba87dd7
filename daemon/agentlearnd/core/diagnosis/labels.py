"""A cause's category and severity, from its words."""

from agentlearnd.core.diagnosis.cause import Category, Severity
from agentlearnd.core.text.scanning import PatternSet, scannable

# The first that matches counts.
_SIGNS: tuple[tuple[Category, str], ...] = (
    (
        "test",
        r"\bassert|\(test .*\)$|^(?:--- )?(?-i:FAIL(?:ED)?(?:$|\s|: (?:[^A-Z]|Test)))|^not ok|\bexpect\(|\bfixture\b",
    ),
    (
        "security",
        r"certificate|\b(?:tls|ssl|x509|gpg)\b|unauthori[sz]ed|forbidden|authenticat|publickey|host key|vulnerab"
        r"|credential"
        r"|access denied|\b40[13]\b|dubious ownership",
    ),
    (
        "dependency",
        r"no module named|(?:find|resolve|locate|load) (?:module|package|crate|such file|\S+ in @INC)|not installed"
        r"|dependenc"
        r"|(?:module|package|library|crate|gem|executable|sdk)\b.*\b(?:not found|missing)|command not found"
        r"|: not found|unresolved import"
        r"|shared (?:librar|object)|ClassNotFound|NoClassDef|no matching (?:version|distribution)|requirement"
        r"|vendoring|lock ?file",
    ),
    (
        "convention",
        r"\blint|reformat|\bstyle\b|\b[A-Z]{1,3}\d{3} | no-[a-z-]+$|\bhook\b|upstream branch|rejected\]"
        r"|would be overwritten",
    ),
    (
        "platform",
        r"permission denied|not permitted|no space left|out of memory|exec format|bad interpreter|\\r|glibc|locale"
        r"|architecture"
        r"|already in use|too many open|read-only file|not supported on|byte sequence|docker daemon|envelope routines",
    ),
    (
        "config",
        r"\bconfig(?:uration)?\b|environment|\bnot set\b|unbound variable|KeyError: '(?-i:[A-Z_]+)'"
        r"|\.(?:ya?ml|toml|ini|env|conf)\b|setting"
        r"|(?:unrecognized|unknown|invalid) (?:argument|option|flag|directive)|no such (?:table|column)|migration",
    ),
    (
        "build",
        r"error(?:\[E| [A-Z]{2})\d|:\d+(?::\d+)?: (?:fatal )?error|\.go:\d+:\d+|undefined reference|\blink|compil"
        r"|\bc?make|syntax ?error",
    ),
)
_PRESENT = PatternSet(f"(?i){pattern}" for _, pattern in _SIGNS)
_SEVERITIES: dict[Category, Severity] = {"security": "high", "convention": "low"}
_GRAVE = PatternSet([r"(?i)segmentation|panic|corrupt|out of memory|no space left|core dumped|deadlock|data loss"])


def labels(error: str) -> tuple[Category, Severity]:
    data = scannable(error)
    category: Category = next((_SIGNS[index][0] for index in _PRESENT.matching(data)), "runtime")
    return category, "high" if _GRAVE.matching(data) else _SEVERITIES.get(category, "medium")
