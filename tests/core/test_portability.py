import pytest

from agentlearnd.core.fixes.portability import is_portable
from agentlearnd.core.fixes.steps import RunStep


@pytest.mark.parametrize(
    ("command", "portable"),
    [
        ("sudo systemctl start docker", True),
        ("brew services start redis", True),
        ("minikube start", True),
        ("docker compose up -d db", False),
        ("vagrant up", False),
        ("npm run dev", False),
    ],
)
def test_only_the_machines_services_can_be_started_from_any_project(command, portable):
    assert is_portable(RunStep(command=command, cwd=".")) is portable
