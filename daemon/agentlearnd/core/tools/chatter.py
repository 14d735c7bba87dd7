"""Complaints that libraries and installers are known to print on good runs too, above all without a terminal."""

from agentlearnd.core.diagnosis.family import HARMLESS, Family, Rule

_LINES = (
    # No terminal
    r"debconf: |dpkg-preconfigure: unable to re-open stdin|mesg: ttyname failed",
    r"stdin: is not a tty|tput: No value for",
    r"\S*sh: (?:cannot set terminal process group|no job control)|stty: .*Inappropriate ioctl",
    r"Can not write log \(Is /dev/pts",
    # No init system, display or sound
    r"invoke-rc\.d: (?:could not determine current runlevel|policy-rc\.d denied)|sudo: unable to resolve host",
    r"Xlib: +extension .* missing|_XSERVTrans|libGL error: |ALSA lib ",
    r"\S+ (?:Failed to connect to the bus|InitializeSandbox\(\) called)",
    # No logger or accelerator
    r"SLF4J(?:\(W\))?: (?:Failed to load class|Defaulting to|No SLF4J providers|Class path contains|Found binding)",
    r"log4j:WARN |.{0,40}StatusLogger No [Ll]og4j|No handlers could be found for logger",
    r".{0,120}(?:Could not load dynamic library 'libcu|Unable to register cu[A-Z]+ factory)",
)

FAMILY = Family(rules=tuple(Rule(line, HARMLESS) for line in _LINES))
