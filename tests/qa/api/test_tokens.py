from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from qa.accounts.models import AuditEvent, Token
from qa.accounts.tokens import create_token, user_with_token


def test_the_command_prints_a_token_and_stores_only_its_hash(reviewer):
    call_command("create_token", "reviewer", stdout=(out := StringIO()))
    secret = out.getvalue().strip()

    assert user_with_token(secret) == reviewer
    assert secret[7:-4] not in str([*Token.objects.values(), *AuditEvent.objects.values()])
    assert user_with_token(Token.objects.get().digest) is None


def test_the_command_names_the_users_when_given_a_wrong_one(reviewer):
    with pytest.raises(CommandError, match="The users are: reviewer") as raised:
        call_command("create_token", "nobody")
    assert raised.value.returncode == 2


def test_a_deactivated_users_token_stops_working(reviewer):
    secret = create_token(user=reviewer, name="ci", by=None)
    reviewer.is_active = False
    reviewer.save()
    assert user_with_token(secret) is None


def test_the_page_shows_a_token_once_and_revokes_it(client, viewer, django_assert_num_queries):
    client.force_login(viewer)
    secret = client.post("/account/tokens/", {"name": "Grafana"}).context["secret"]
    assert user_with_token(secret) == viewer

    with django_assert_num_queries(3):
        page = client.get("/account/tokens/").text
    assert "Grafana" in page
    assert secret not in page

    client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert user_with_token(secret) is None


def test_nobody_revokes_anothers_token(client, viewer, reviewer):
    secret = create_token(user=reviewer, name="ci", by=None)
    client.force_login(viewer)
    assert client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/").status_code == 404
    assert user_with_token(secret) == reviewer


def test_the_schema_and_the_reference_are_served(client, viewer):
    assert client.get("/api/v1/schema/").json()["openapi"] == "3.1.0"
    client.force_login(viewer)
    assert "swagger-ui-bundle.js" in client.get("/api/v1/").text
