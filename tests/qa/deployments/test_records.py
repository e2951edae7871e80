"""What is recorded of deployments is what happened, and can be put right."""

from datetime import timedelta

import pytest
from django.urls import reverse

from qa.deployments.models import Deployment
from qa.fixes.deployment_records import record_deployment
from qa.fixes.tasks import sweep_fixes
from qa.scenarios.under_test import baseline_of, derive
from tests.support.fixes import NEW_RULES, Line, counts, gate_on_v1, verdict
from tests.support.jobs import run_now
from tests.support.releases import gated

pytestmark = pytest.mark.django_db

BEFORE = "x." * 12
A_YEAR = timedelta(days=365)


@pytest.fixture
def line():
    return Line()


@pytest.fixture
def fix(line, admin, client):
    client.force_login(admin)
    line.calls(BEFORE, agent_version="v1")
    return line.fix(admin)


def typed(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}"


def versions():
    return list(Deployment.objects.order_by("live_at").values_list("version", flat=True))


@pytest.mark.parametrize("route", ["correct", "record"])
def test_a_mistyped_year_is_corrected_and_its_fix_counted_again(client, line, fix, route):
    went_live = line.now + timedelta(seconds=10)
    wrong = record_deployment(
        agent=line.agent, user=None, version="v2", live_at=went_live - A_YEAR, fixes=[fix]
    )
    line.calls("." * 15, agent_version="v2")
    assert verdict(fix) != "verified"

    own = route == "correct"
    url = reverse(f"fixes:{route}", args=[wrong.pk] * own)
    client.post(url, {"version": "v2", "live_at": typed(went_live), "fixes": [fix.pk] * own})

    assert Deployment.objects.get().live_at == went_live
    assert (verdict(fix), counts(fix)[1]) == ("verified", (0, 15))


def test_saving_a_correction_untouched_moves_nothing(client, line, fix):
    deployment = line.deploy(fix, version="v2")
    line.calls("." * 15, agent_version="v2")
    data = {"version": "v2", "live_at": typed(deployment.live_at)[:-3], "note": "Hm"}
    client.post(reverse("fixes:correct", args=[deployment.pk]), data | {"fixes": fix.pk})

    assert Deployment.objects.values_list("live_at", "note").get() == (deployment.live_at, "Hm")
    assert fix.comparisons.count() == 1


def test_removing_a_deployment_frees_its_fixes_and_those_it_confounded(client, line, fix):
    own = line.deploy(fix)
    line.calls("...")
    stray = line.deploy()
    line.calls("." * 12)
    assert verdict(fix) == "confounded"

    client.post(reverse("fixes:remove", args=[stray.pk]))
    assert verdict(fix) == "verified"
    client.post(reverse("fixes:remove", args=[own.pk]))
    assert (verdict(fix), fix.is_in_hand) == ("", True)


def test_watching_again_counts_the_calls_that_came_meanwhile(client, line, fix):
    line.deploy(fix)
    line.calls("...")
    client.post(reverse("fixes:close", args=[fix.pk]))
    line.calls("." * 12)
    assert "Watch again" in client.get(fix.get_absolute_url()).text

    client.post(reverse("fixes:resume", args=[fix.pk]))
    assert verdict(fix) == "verified"


def test_a_dropped_fix_is_reopened_unless_another_has_its_place(client, line, fix, admin):
    client.post(reverse("fixes:close", args=[fix.pk]))
    other = line.fix(admin)
    refused = client.post(reverse("fixes:resume", args=[fix.pk]), follow=True)
    assert "is already under way" in refused.text

    client.post(reverse("fixes:close", args=[other.pk]))
    client.post(reverse("fixes:resume", args=[fix.pk]))
    fix.refresh_from_db()
    assert fix.is_in_hand


@pytest.mark.parametrize("gate_first", [True, False])
@pytest.mark.parametrize(("version", "told"), [("v2", "Pass"), ("hasty", "Block")])
def test_a_deployment_says_what_releases_says(client, line, fix, gate_first, version, told):
    gate_on_v1()
    steps = [lambda: gated(version), lambda: line.deploy(version=version)]
    for step in steps if gate_first else reversed(steps):
        step()
    page = client.get(reverse("fixes:deployments")).text
    assert (f">{told}</span>" in page, "Skipped the gate" in page) == (True, False)

    run_now(sweep_fixes)
    assert Deployment.objects.get().is_gated == (told == "Pass")


def test_a_return_to_the_version_before_is_a_rollback(line, fix):
    gate_on_v1()
    gated("v2")
    deployment = line.deploy(fix, version="v2")
    line.calls(".....", agent_version="v2")
    assert baseline_of(line.agent).name == "v2"

    line.calls("xxxx", agent_version="v1")
    run_now(sweep_fixes)
    assert (versions(), deployment.rollback.version) == (["v2", "v1"], "v1")
    assert (baseline_of(line.agent).name, counts(fix)[1]) == ("v1", (0, 5))

    line.calls("...", agent_version="v2")
    assert (versions(), baseline_of(line.agent).name) == (["v2", "v1", "v2"], "v2")


def test_a_straggler_or_a_split_of_the_traffic_is_no_return_until_one_side_ends(line, fix):
    for version, marks in [("v2", "...."), ("v1", "."), *[("v2", "..."), ("v1", "...")] * 2]:
        line.calls(marks, agent_version=version)
    assert versions() == ["v2"]

    line.every = timedelta(hours=3)
    line.calls("." * 9, agent_version="v1")
    assert versions() == ["v2", "v1"]


def test_a_later_edit_under_the_same_name_is_not_taken_for_what_is_live(line, fix):
    gate_on_v1()
    line.deploy(version="v1")
    edited = derive(base=baseline_of(line.agent), name="v1", rules=NEW_RULES)
    assert gated(edited).verdict == "pass"

    run_now(sweep_fixes)
    assert not Deployment.objects.get().is_gated
    assert baseline_of(line.agent) != edited
