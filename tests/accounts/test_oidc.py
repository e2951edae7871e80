import re

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from qa.accounts import team
from qa.hosting import environment


def log_in(provider, subject, page="/calls/", alter=str):
    """Who is then logged in, and the page that they end on."""
    client = Client(headers={"Host": "localhost"})
    address = alter(client.get("/login/oidc/", {"next": page})["Location"])
    response = client.get(provider.approve(address, subject), follow=True)
    user = response.wsgi_request.user
    return (user.username if user.is_authenticated else None), response


def test_only_an_invited_active_user_gets_in(identity_provider, admin, agent):
    provider = identity_provider
    ana = team.invite(by=admin, username="ana", email="Ana@example.com", role="reviewer")
    provider.add("stranger", "eve@example.com")
    provider.add("unverified", "ana@example.com", is_verified=False)
    provider.add("ana-1", "ana@example.com")
    for subject, why in (("stranger", "invite you"), ("unverified", "not verified")):
        name, response = log_in(provider, subject)
        assert (name, why in response.text) == (None, True)

    name, response = log_in(provider, "ana-1")
    assert (name, response.wsgi_request.path) == ("ana", "/calls/")

    # From now on the subject counts, whoever has the address.
    provider.add("ana-1", "married@example.com")
    provider.add("heir", "ana@example.com")
    name, response = log_in(provider, "ana-1", page="//elsewhere.example")
    assert (name, response.redirect_chain) == ("ana", [("/", 302)])
    assert log_in(provider, "heir")[0] is None
    ana.refresh_from_db()
    team.set_active(by=admin, user=ana, is_active=False)
    assert "deactivated" in log_in(provider, "ana-1")[1].text
    team.set_active(by=admin, user=ana, is_active=True)
    team.unlink(by=admin, user=ana)
    assert log_in(provider, "heir")[0] == "ana"

    for name in ("twin-1", "twin-2"):
        team.invite(by=admin, username=name, email="eve@example.com", role="viewer")
    assert log_in(provider, "stranger")[0] is None


def test_an_answer_to_another_request_is_refused(identity_provider, viewer, settings, client):
    identity_provider.add("v", viewer.email)
    for name in ("state", "nonce", "code_challenge"):
        user, response = log_in(
            identity_provider, "v", alter=lambda url, n=name: re.sub(rf"\b{n}=.", f"{n}=~", url)
        )
        assert (user, "did not work" in response.text) == (None, True), name
    assert log_in(identity_provider, "v")[0] == "viewer"
    settings.CALLQA_OIDC["issuer"] += "/nothing"
    assert "did not work" in client.get("/login/oidc/", follow=True).text


def test_user_info_fills_in_only_for_the_subject_of_the_id_token(identity_provider, viewer):
    verified = {"email": viewer.email, "email_verified": True}
    identity_provider.give("v", {"only_in_user_info": verified})
    identity_provider.give("other", {"only_in_user_info": verified | {"sub": "v"}})
    assert [log_in(identity_provider, subject)[0] for subject in ("v", "other")] == ["viewer", None]


def test_it_is_off_unless_wholly_configured(db, client, monkeypatch):
    assert "oidc" not in client.get("/login/oidc/", follow=True).text
    monkeypatch.setenv("CALLQA_OIDC_ISSUER", "http://id.example.com")
    monkeypatch.setenv("CALLQA_OIDC_CLIENT_ID", "callqa")
    with pytest.raises(ImproperlyConfigured, match="CALLQA_OIDC_CLIENT_SECRET"):
        environment.oidc()
    monkeypatch.setenv("CALLQA_OIDC_CLIENT_SECRET", "secret")
    with pytest.raises(ImproperlyConfigured, match="https"):
        environment.oidc()
