import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from qa.agents.secrets import get_secret
from qa.deployments.models import Automation, Deployment
from qa.releases.gate_runs import open_gate_run
from tests.support import github_server as github
from tests.support.api import api_client
from tests.support.fixes import OLD_RULES, Line, gate, gate_on_v1, verdict


@pytest.fixture
def line(db):
    line = Line()
    line.calls("x." * 10 + "xxx")
    return line


@pytest.fixture
def fix(line, admin):
    return line.fix(admin)


def queries_for(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


def test_the_page_says_what_happened_and_each_figure_opens_its_calls(client, viewer, line, fix):
    line.deploy(fix)
    line.calls("." * 15 + "x")
    client.force_login(viewer)
    page = client.get(fix.get_absolute_url()).text

    assert "fell from 10 of 20 calls (50%) to 0 of 15 calls (0%)" in page
    assert "1 time, newest first" in page
    links = re.findall(r'<a class="stat" href="([^"]+)"', page)
    listed = [len(client.get(unescape(link)).context["page"].rows) for link in links]
    assert listed == [10, 1, 10, 1]
    assert "Seen again" in client.get("/fixes/tracked/").text


def test_a_blind_call_is_no_recurrence_to_a_reviewer(client, reviewer, viewer, line, fix):
    line.deploy(fix)
    line.calls("x", audit=True)
    for user, is_shown in ((reviewer, False), (viewer, True)):
        client.force_login(user)
        assert ("c-24" in client.get(fix.get_absolute_url()).text) is is_shown
        assert ("Seen again" in client.get("/fixes/tracked/").text) is is_shown


def test_pages_take_a_fixed_number_of_queries(client, admin, line, fix):
    client.force_login(admin)
    fixes = [fix]
    for _ in range(2):
        line.deploy(fixes[-1])
        line.calls("x.x")
        fixes.append(line.fix(admin))
    pages = {
        "/fixes/tracked/": 8,
        "/fixes/deployments/": 7,
        Deployment.objects.first().get_absolute_url(): 4,
        "/settings/deployment/": 8,
        fix.get_absolute_url(): 17,
        fixes[-1].get_absolute_url(): 19,
        f"/fixes/{fix.pk}/calls/": 5,
    }
    assert {path: queries_for(client, path) for path in pages} == pages


def test_reviewers_work_on_a_fix_and_only_admins_deploy(client, viewer, reviewer, fix):
    mine = ["edit", "prompt", "draft", "candidate", "gate", "close"]
    admins = ["deploy", "deployed", "count-again"]
    for user, refused in ((viewer, mine + admins), (reviewer, admins)):
        client.force_login(user)
        statuses = {
            name: client.post(f"/fixes/{fix.pk}/{name}/").status_code for name in mine + admins
        }
        assert [name for name, status in statuses.items() if status == 403] == refused
        assert client.get("/fixes/deployments/record/").status_code == 403


def test_a_refused_fix_keeps_what_was_typed(client, reviewer, fix):
    client.force_login(reviewer)
    typed = {"title": "Again", "hypothesis": "<b>A long thought</b>", "owner": reviewer.pk}
    page = client.post(f"/fixes/patterns/{fix.pattern_id}/start/", typed).text
    assert "already under way" in page
    assert "&lt;b&gt;A long thought" in page


def test_a_deployment_is_recorded_by_button(client, admin, fix):
    client.force_login(admin)
    assert (
        "future" in client.post("/fixes/deployments/record/", {"live_at": "2999-01-01T00:00"}).text
    )
    client.post("/fixes/deployments/record/", {"version": "v2", "fixes": [fix.pk]})
    assert (verdict(fix), fix.deployment.version) == ("too_few", "v2")


def test_a_pipeline_records_a_gated_deployment_once(admin, reviewer, fix):
    gate_on_v1()
    body = {"version": "v2", "gate_run": gate(fix, admin).pk}
    post = api_client(admin).post
    first, second = (post("/api/v1/deployments/", body, format="json").json() for _ in range(2))

    assert first == second
    assert (first["gate_run"], first["fixes"][0]["id"]) == (body["gate_run"], fix.pk)
    for wrong in ({"fixes": [fix.pk + 1]}, {"gate_run": 10**9}, {"live_at": "2026-01-01 10:00"}):
        response = post("/api/v1/deployments/", body | wrong, format="json")
        assert (response.status_code, next(iter(wrong)) in response.text) == (400, True)
    assert api_client(reviewer).post("/api/v1/deployments/", body, format="json").status_code == 403
    assert Deployment.objects.count() == 1


def test_settings_name_what_is_missing_and_never_show_the_token(
    client, admin, agent, github_server
):
    client.force_login(admin)
    gate_on_v1()
    typed = {"route": "github", "github_branch": "main", "owner": admin.pk}
    file = {"github_repository": github.REPOSITORY, "github_path": github.PATH}
    for change, words in [
        ({}, "Give the GitHub repository"),
        (file, "no GitHub token"),
        (file | {"github_path": "../other"}, "inside the repository"),
        (file | {"github_repository": "acme"}, "owner/name"),
        ({"route": "elevenlabs"}, "id and key"),
        ({"route": "", "drafts_weekly": "on"}, "ANTHROPIC_API_KEY"),
    ]:
        assert words in client.post("/settings/deployment/", typed | change).text
    assert not Automation.objects.exists()

    saved = client.post(
        "/settings/deployment/", typed | file | {"github_token": github.TOKEN}, follow=True
    )
    assert (get_secret(agent, "github_token"), github.TOKEN in saved.text) == (github.TOKEN, False)
    for words in ("it is not the baseline", "it is the baseline"):
        assert words in client.post("/settings/deployment/check/", follow=True).text
        github_server.commit("main", OLD_RULES)


def test_fixes_are_offered_with_a_deployment_only_if_one_is_in_hand(client, admin, line):
    client.force_login(admin)
    assert "Fixes that went out" not in client.get("/fixes/deployments/record/").text
    line.fix(admin)
    assert "Fixes that went out" in client.get("/fixes/deployments/record/").text


def test_the_change_is_still_shown_after_the_candidate_is_gated_against_itself(client, admin, fix):
    gate_on_v1()
    candidate = gate(fix, admin).candidate
    fix.drafts.all().delete()
    client.force_login(admin)
    client.post("/fixes/deployments/record/", {"version": "v2", "fixes": [fix.pk]})
    again = open_gate_run(candidate=candidate, records_only=True, user=admin)

    assert again.baseline == candidate.under_test
    assert client.get(fix.get_absolute_url()).context["old"] == OLD_RULES
