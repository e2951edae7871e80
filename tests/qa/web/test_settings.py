import re

import pytest
from django.template.loader import render_to_string
from django.test import Client

from qa.accounts.models import AuditEvent, User
from qa.accounts.services import record_event
from qa.agents.judges import record_spend
from qa.agents.models import Agent
from scoring.llm import Usage
from tests.support.calls import false_booking, store
from tests.support.reviews import audit, review
from tests.support.users import PASSWORD, make_user

NEW_PASSWORD = {"new_password1": "a-long-new-phrase", "new_password2": "a-long-new-phrase"}
AGENT = {
    "name": "Plumbing",
    "audit_rate": "50",
    "second_audit_share": "7",
    "daily_spend_limit_usd": "9",
}


@pytest.fixture(autouse=True)
def _as_admin(client, admin):
    client.force_login(admin)


def link_from(response):
    return re.search(r'id="link"[^>]*value="([^"]+)"', response.text)[1]


def test_settings_are_for_admins_only(client, reviewer):
    client.force_login(reviewer)
    actions = (f"users/{reviewer.pk}/{action}/" for action in ("role", "active", "link"))
    for path in ("", "agents/default/", "users/", "audit-log/", *actions):
        response = client.post(f"/settings/{path}", {"role": "admin"})
        assert (response.status_code, "needs the admin role" in response.text) == (403, True)


def test_an_agent_is_added_with_a_shipped_rubric(client):
    form = {"name": "Air", "slug": "air", "rubric": "airline"}
    client.post("/settings/", form)
    assert Agent.objects.get(slug="air").current_rubric().rubric.name == "airline"
    assert "already exists" in client.post("/settings/", form).text


def test_an_agents_settings_are_typed_as_percentages_and_recorded(client, agent):
    url = "/settings/agents/default/"
    assert "less than or equal to 100" in client.post(url, AGENT | {"audit_rate": "101"}).text
    html = client.post(url, AGENT | {"judge_kind": "claude"}, follow=True).text
    agent.refresh_from_db()
    assert (agent.audit_rate, agent.second_audit_share) == (0.5, 0.07)
    assert 'name="second_audit_share" value="7"' in html
    assert "new judge version" in html
    assert "Claude needs ANTHROPIC_API_KEY" in html
    assert AuditEvent.objects.get(action="agent.changed").details["audit_rate"] == 0.5
    record_spend(agent=agent, usage=Usage(cost_usd=9.5))
    assert "At its limit</span> $9.50" in client.get("/settings/").text


def test_an_invitation_is_shown_once_and_works_once(client):
    form = {"username": "sam", "role": "reviewer"}
    link = link_from(client.post("/settings/users/", form, follow=True))
    assert link not in client.get("/settings/users/").text
    assert "already a user" in client.post("/settings/users/", form | {"username": "Sam"}).text
    guest = Client()
    guest.post(guest.get(link).url, NEW_PASSWORD)
    assert "You are sam, with the reviewer role" in guest.get("/account/").text
    assert "no longer works" in Client().get(link, follow=True).text


def test_deactivating_ends_a_users_session_and_their_link(client, reviewer):
    theirs = Client()
    theirs.force_login(reviewer)
    link = link_from(client.post(f"/settings/users/{reviewer.pk}/link/", follow=True))
    client.post(f"/settings/users/{reviewer.pk}/active/")
    assert theirs.get("/calls/").status_code == 302
    assert "no longer works" in theirs.get(link, follow=True).text


def test_the_last_admin_who_can_log_in_stays(client, admin, reviewer):
    client.post("/settings/users/", {"username": "invited", "role": "admin"})
    for action in ("role", "active"):
        client.post(f"/settings/users/{admin.pk}/{action}/", {"role": "viewer"})
        assert User.objects.get(pk=admin.pk).is_admin
    assert "last admin" in client.get("/settings/users/").text
    client.post(f"/settings/users/{reviewer.pk}/role/", {"role": "admin"})
    client.post(f"/settings/users/{admin.pk}/role/", {"role": "viewer"})
    assert not User.objects.get(pk=admin.pk).is_staff


def test_changing_ones_password_needs_the_old_one(client, admin):
    assert "incorrectly" in client.post("/account/", NEW_PASSWORD | {"old_password": "no"}).text
    response = client.post("/account/", NEW_PASSWORD | {"old_password": PASSWORD}, follow=True)
    assert "Your password is changed" in response.text
    assert User.objects.get(pk=admin.pk).check_password(NEW_PASSWORD["new_password1"])


def test_the_audit_log_is_filtered(client, admin):
    record_event(user=admin, action="judge.accepted", subject="first-subject", items=3)
    record_event(user=None, action="calls.exported", subject="second-subject")
    expected = {
        "": ["second", "first"],
        "user=admin": ["first"],
        "action=calls.exported": ["second"],
        "subject=FIRST": ["first"],
        "until=2001-01-01": [],
        "since=nonsense": [],
    }
    for query, subjects in expected.items():
        html = client.get(f"/settings/audit-log/?{query}").text
        assert re.findall(r"<td>(\w+)-subject", html) == subjects


def test_error_pages_say_what_to_do(client):
    assert "There is nothing here" in client.get("/no-such-page/").text
    assert "form had expired" in Client(enforce_csrf_checks=True).post("/login/").text
    assert "Something went wrong" in render_to_string("500.html")


def test_the_django_admin_is_read_only_and_tells_no_blind_verdict(client, agent):
    call, first = store(false_booking(), audit=True), make_user("first")
    agent.second_audit_share = 1
    agent.save()
    audit(call, first)
    saved = review(call, first)
    url = f"/admin/calls/call/{call.pk}/change/"
    assert not re.search("40.0|false_confirmation|failed", client.get(url).text)
    assert client.post(url).status_code == 403
    assert client.get("/admin/calls/call/?score__lt=50").status_code == 400
    assert "0 reviews" in client.get("/admin/reviews/review/").text
    assert client.get(f"/admin/reviews/review/{saved.pk}/change/").status_code == 302
    for model in ("calls/call", "agents/agent", "agents/rubricversion", "agents/judgespend"):
        assert client.get(f"/admin/{model}/").status_code == 200
