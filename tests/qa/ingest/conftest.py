import pytest

from tests.support.webhooks import SECRETS


@pytest.fixture
def connected(agent, monkeypatch):
    """The default agent, with a secret for every provider."""
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    return agent
