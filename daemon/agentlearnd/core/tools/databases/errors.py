"""SQLite, PostgreSQL and MySQL, from their own clients or through a driver."""

from agentlearnd.core.diagnosis.family import NOISE, Family, Rule

FAMILY = Family(
    rules=(Rule(r"Is the server running|\(Background on this error|.*current transaction is aborted", NOISE),),
    spellings=(
        (r"^.*\b(no such (?:table|column|function|module)): ([\w.]+).*", r"\1 '\2'"),
        (r'^.*\b((?:relation|column|database|role|schema|type) "[^"]+") does not exist.*', r"\1 does not exist"),
        (r"^.*((?:Unknown (?:database|column)|Table) '[^']+').*", r"\1"),
        (r"\bin prepare, |\bstepping, |^psql:(?=\S)|\s+Is the server running.*", ""),
    ),
)
