import pytest

from qa.releases.baselines import release_candidate
from qa.releases.models import GateRun
from qa.scenarios.under_test import baseline_of
from tests.support.releases import TARGET, gated, opened, small_suite, waive_all

pytestmark = pytest.mark.django_db


def test_an_empty_list_gives_the_first_commands_and_strangers_log_in(client, viewer):
    assert client.get("/releases/").url.startswith("/login/")
    client.force_login(viewer)
    assert "callqa release_gate" in client.get("/releases/").text
    assert "Nothing has been promoted" in client.get("/releases/baselines/").text


def test_the_pages_show_the_evidence_in_a_fixed_number_of_queries(
    client, admin, django_assert_num_queries
):
    small_suite()
    release = release_candidate(gate_run=gated("v2"), user=admin)
    gain = f"{release.improvement['targets'][TARGET]:+.1f}"
    blocked = gated("hasty")
    blocked.hypothesis = "<b>Faster</b>"
    blocked.save()
    client.force_login(admin)
    run = blocked.get_absolute_url()
    pages = {
        "/releases/": (7, ["hasty against v2", "Release 2", "&lt;b&gt;Faster"]),
        "/releases/baselines/": (6, [TARGET, gain, "Fixed", "First baseline"]),
        run: (10, ["<ins>+when_asked_for_a_person: carry_on", "change-bar", "nobody can override"]),
        f"{run}scenarios/person-requested/": (5, ["Baseline: v2", "Only here", "real person"]),
    }
    for path, (queries, texts) in pages.items():
        with django_assert_num_queries(queries):
            page = client.get(path).text
        assert [text for text in texts if text not in page] == []
    assert client.get(f"{run}scenarios/no-such/").status_code == 404
    for model in ("candidate", "gaterun", "release", "override"):
        assert client.get(f"/admin/releases/{model}/").status_code == 200
        assert client.get(f"/admin/releases/{model}/add/").status_code == 403


def test_only_an_admin_promotes_and_a_reviewer_may_evaluate_again(client, viewer, reviewer, admin):
    small_suite()
    gate_run = gated("v2", records_only=False)
    url = gate_run.get_absolute_url()
    waive_all()

    client.force_login(viewer)
    assert "Evaluate again<" not in client.get(url).text
    for action in ("resume", "promote", "override"):
        assert client.post(f"{url}{action}/").status_code == 403

    client.force_login(reviewer)
    assert "Evaluate again<" in client.get(url).text
    page = client.post(f"{url}resume/", follow=True).text
    assert "Trial week" in page
    assert "Promote to baseline" not in page
    for action in ("promote", "override"):
        assert client.post(f"{url}{action}/").status_code == 403

    client.force_login(admin)
    assert "Promote to baseline" in client.get(url).text
    assert "v2 is the baseline" in client.post(f"{url}promote/", follow=True).text
    assert baseline_of(gate_run.agent).name == "v2"


def test_a_gate_run_under_way_shows_progress_and_a_dead_one_can_be_resumed(client, reviewer):
    small_suite()
    url = opened("v2").get_absolute_url()
    client.force_login(reviewer)
    assert "0 runs made so far" in client.get(url).text
    GateRun.objects.update(updated_at="2020-01-01T00:00:00Z")
    assert client.get(f"{url}progress/")["HX-Refresh"] == "true"
    assert "Interrupted" in client.get(url).text
    page = client.post(f"{url}resume/", follow=True).text
    assert "Nothing blocks in 28 runs" in page
