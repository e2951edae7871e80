from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from qa.alerts.models import Alert
from qa.deployments.models import Deployment
from qa.deployments.services import roll_back, try_again
from qa.fixes.services import choose_candidate
from qa.fixes.shipments import deploy, discard
from qa.fixes.tasks import sweep_fixes
from qa.releases.baselines import release_candidate
from qa.scenarios.under_test import baseline_of
from scoring.errors import InputError
from tests.support.fixes import (
    BAD_RULES,
    NEW_RULES,
    OLD_RULES,
    Line,
    automate,
    deploy_to_elevenlabs,
    deploy_to_github,
    gate,
    gate_on_v1,
    tuesday,
    verdict,
)
from tests.support.jobs import no_worker, run_later, run_now
from tests.support.releases import gated
from tests.support.scenarios import wren
from tests.support.suite import registered, stored
from tests.support.vendor_server import Reply


@pytest.fixture
def line(db):
    gate_on_v1()
    line = Line()
    line.calls("xxx")
    return line


@pytest.fixture
def fix(line, admin):
    return line.fix(admin)


def later():
    """Let the time pass that a deployment waits for, and sweep."""
    run_later()
    run_now(sweep_fixes)
    return Deployment.objects.first()


def prepare_regression(line, fix, admin):
    line.calls("xx." * 5)
    gate(fix, admin)


def regress(line, fix):
    line.now = tuesday(1)
    line.calls("." * 15 + "x" * 14)
    assert (verdict(fix), Deployment.objects.count()) == ("verified", 1)
    line.calls("x")
    assert verdict(fix) == "regressed"


def test_nothing_is_deployed_by_default(fix, admin, elevenlabs):
    assert gate(fix, admin).verdict == "pass"
    with pytest.raises(InputError, match="does not deploy"):
        deploy(fix=fix, user=admin)
    with pytest.raises(InputError, match="Choose how"):
        automate(admin, deploys=True)
    deploy_to_elevenlabs(elevenlabs, admin)
    assert (later(), elevenlabs.requests) == (None, [])


def test_only_a_pass_that_still_holds_is_deployed(fix, admin, reviewer, elevenlabs):
    deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    assert gate(fix, admin, BAD_RULES).verdict == "block"
    assert later() is None
    assert gate(fix, admin).verdict == "pass"
    with pytest.raises(PermissionDenied):
        deploy(fix=fix, user=reviewer)

    with no_worker():
        deploy(fix=fix, user=admin)
    stored("question-hours")
    assert "passing gate run" in later().problem
    discard(deployment=Deployment.objects.get(), user=admin)
    with pytest.raises(InputError, match="passing gate run"):
        deploy(fix=fix, user=admin)
    assert elevenlabs.requests == []


def block(candidate):
    stored("cancel-in-three-turns")
    assert gated(candidate.under_test, baseline=registered("v1")).verdict == "block"


def test_a_promoted_candidate_that_is_later_blocked_is_not_deployed(line, fix, admin, elevenlabs):
    deploy_to_elevenlabs(elevenlabs, admin)
    gate_run = gate(fix, admin, wren("gentle").rules)
    release_candidate(gate_run=gate_run, user=admin)
    block(gate_run.candidate)

    with pytest.raises(InputError, match="passing gate run"):
        deploy(fix=fix, user=admin)
    assert not line.deploy(fix).is_gated


def test_a_block_stops_a_deployment_that_waits_out_an_outage(fix, admin, elevenlabs):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    gate_run = gate(fix, admin, wren("gentle").rules)
    elevenlabs.script(*[Reply({}, 503)] * 4)
    assert later().state == "pending"
    block(gate_run.candidate)

    assert "has since blocked" in later().problem
    assert (later().state, hosted.prompts) == ("failed", [OLD_RULES])


def test_a_candidate_that_changes_more_than_the_prompt_is_refused(fix, admin, elevenlabs):
    deploy_to_elevenlabs(elevenlabs, admin)
    candidate = gated("v2").candidate
    candidate.under_test.revision = "other code"
    candidate.under_test.save()
    choose_candidate(fix=fix, candidate=candidate, user=admin)
    with pytest.raises(InputError, match="changes the revision"):
        deploy(fix=fix, user=admin)


@pytest.mark.parametrize("edited_since", [False, True])
def test_a_regressed_prompt_is_restored_once_unless_someone_changed_it(
    line, fix, admin, elevenlabs, edited_since
):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True, rolls_back=True)
    prepare_regression(line, fix, admin)
    deployment = later()
    assert (deployment.version, baseline_of(line.agent).rules) == ("agtvrsn_2", NEW_RULES)
    hosted.prompts += ["Theirs."] * edited_since

    regress(line, fix)
    line.calls("xx")
    rollback = roll_back(deployment=deployment, user=admin)

    assert later() == rollback
    assert hosted.prompts == [OLD_RULES, NEW_RULES, "Theirs." if edited_since else OLD_RULES]
    assert rollback.state == ("failed" if edited_since else "live")
    assert baseline_of(line.agent).rules == (NEW_RULES if edited_since else OLD_RULES)
    assert Alert.objects.filter(key__startswith="rollback").count() == 1


def test_rollback_is_off_by_default(line, fix, admin, elevenlabs):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    prepare_regression(line, fix, admin)
    later()
    regress(line, fix)
    assert (later().reverts, hosted.prompts[-1]) == (None, NEW_RULES)


def test_github_goes_live_on_merge_and_gets_a_revert_for_a_person(line, fix, admin, github_server):
    deploy_to_github(github_server, admin, deploys=True, rolls_back=True)
    prepare_regression(line, fix, admin)
    assert (later().state, baseline_of(line.agent).name) == ("awaiting_merge", "v1")
    merged_at = timezone.now() - timedelta(minutes=2)
    github_server.merge(1, merged_at)
    assert later().live_at == merged_at

    regress(line, fix)
    assert (later().state, len(github_server.pulls)) == ("awaiting_merge", 2)
    assert github_server.text() == baseline_of(line.agent).rules == NEW_RULES
    github_server.merge(2)
    assert later().state == "live"
    assert github_server.text() == baseline_of(line.agent).rules == OLD_RULES


def test_an_open_pull_request_outlasts_errors_and_a_closed_one_fails(fix, admin, github_server):
    deploy_to_github(github_server, admin, deploys=True)
    gate(fix, admin)
    later()
    github_server.script(Reply({}, 401))
    assert "refused the token" in later().problem
    github_server.pulls[0]["state"] = "closed"
    assert later().state == "failed"

    discard(deployment=Deployment.objects.get(), user=admin)
    assert later().state == "failed"
    fix.refresh_from_db()
    assert fix.is_in_hand


def test_an_outage_is_tried_five_times_and_then_left_to_a_person(fix, admin, elevenlabs):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    gate(fix, admin)
    elevenlabs.script(*[Reply({}, 503)] * 4 * 5)
    assert [later().state for _ in range(6)] == ["pending"] * 4 + ["failed"] * 2

    try_again(deployment=Deployment.objects.get(), user=admin)
    assert (later().state, hosted.prompts[-1]) == ("live", NEW_RULES)


def test_a_version_named_as_a_passed_candidate_is_its_gated_deployment(line, fix, admin):
    gate_run = gate(fix, admin)
    line.calls(".", agent_version=gate_run.candidate.under_test.name)

    deployment = Deployment.objects.get()
    assert (deployment.gate_run, list(deployment.fixes.all())) == (gate_run, [fix])
    with pytest.raises(InputError, match="only a deployment that it made"):
        roll_back(deployment=deployment, user=admin)


def test_a_deployment_names_its_branch_and_share_and_is_rolled_back_there(
    fix, admin, elevenlabs, client
):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    hosted.shares = {"main": 30, "trial": 70}
    gate(fix, admin)
    deployment = later()
    client.force_login(admin)
    page = client.get(deployment.get_absolute_url()).text
    assert "Went live for 30% of calls" in page
    assert "Main, which then took 30% of calls" in page

    hosted.main, hosted.shares = "trial", {"main": 0, "trial": 100}
    roll_back(deployment=deployment, user=admin)
    assert (later().state, hosted.prompts[-1]) == ("live", OLD_RULES)
    written = [each.query for each in elevenlabs.requests if each.method == "PATCH"]
    assert written == [{"branch_id": "main"}] * 2


def test_nothing_is_deployed_to_a_branch_that_no_caller_reaches(fix, admin, elevenlabs):
    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True)
    hosted.shares = {"main": 0, "trial": 100}
    gate(fix, admin)
    assert "Main takes no calls" in later().problem
    assert (later().state, hosted.prompts) == ("failed", [OLD_RULES])
