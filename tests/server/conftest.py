import pytest


@pytest.fixture
def forker():
    """These tests are about the daemon's process, so each starts the real command."""
