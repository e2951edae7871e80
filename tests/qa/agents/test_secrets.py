from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.agents.models import Secret
from qa.agents.secrets import accepted_secrets, remove_secret, secret_states, set_secret
from scoring.errors import InputError

NAME, DAY = "twilio_secret", timedelta(days=1)


def save(agent, value, user=None, **options):
    set_secret(agent=agent, name=NAME, value=value, user=user, **options)


def test_a_secret_is_in_neither_the_database_nor_the_audit_log(agent, admin):
    save(agent, " hunter2\n", admin)

    assert accepted_secrets(agent, NAME) == ["hunter2"]
    assert "hunter2" not in f"{list(Secret.objects.values())}{list(AuditEvent.objects.values())}"


def test_the_old_secret_is_accepted_until_the_overlap_ends(agent):
    save(agent, "old")
    save(agent, "new", overlap=DAY)
    save(agent, "new", overlap=DAY)
    assert accepted_secrets(agent, NAME) == ["new", "old"]

    Secret.objects.exclude(expires_at=None).update(expires_at=timezone.now())
    assert accepted_secrets(agent, NAME) == ["new"]


def test_the_servers_secret_serves_only_agents_without_their_own(agent, monkeypatch):
    assert accepted_secrets(agent, NAME) == []
    monkeypatch.setenv("CALLQA_TWILIO_SECRET", "shared")
    assert accepted_secrets(agent, NAME) == ["shared"]

    save(agent, "own", overlap=DAY)
    assert accepted_secrets(agent, NAME) == ["own", "shared"]
    remove_secret(agent=agent, name=NAME, user=None, only_old=True)
    assert accepted_secrets(agent, NAME) == ["own"]


def test_a_secret_saved_under_another_key_is_shown_as_unreadable(agent, settings):
    save(agent, "old")
    settings.SECRET_KEY = "another"

    assert accepted_secrets(agent, NAME) == []
    assert secret_states(agent, [NAME])[NAME].is_unreadable


@pytest.mark.parametrize("value", [" ", "two\nlines", "“quoted”", "x" * 1001])
def test_what_cannot_be_a_secret_is_refused(agent, value):
    with pytest.raises(InputError, match="one line"):
        save(agent, value)


def test_only_an_admin_saves_a_secret(agent, reviewer):
    with pytest.raises(PermissionDenied):
        save(agent, "mine", reviewer)
