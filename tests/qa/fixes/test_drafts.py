import pytest
from django.core.exceptions import PermissionDenied

from qa.agents.judges import spent_today
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.deployments.models import Deployment
from qa.fixes.drafts import request_draft, save_edit
from qa.fixes.models import Draft, Fix
from qa.fixes.services import close_fix
from qa.fixes.tasks import draft_weekly_fixes, sweep_fixes
from qa.insights.totals import count_all_changes
from scoring.errors import InputError
from tests.support.fixes import (
    NEW_RULES,
    OLD_RULES,
    Line,
    automate,
    deploy_to_elevenlabs,
    gate_on_v1,
)
from tests.support.jobs import no_worker, run_due, run_now
from tests.support.messages_server import fails, says
from tests.support.releases import waive_all
from tests.support.reviews import review

EDIT = {"old": "move: soonest", "new": "move: as_described"}
ANSWER = says({"rationale": "It guessed.", "edits": [EDIT]})


@pytest.fixture
def line(db, messages_server):
    Agent.objects.update(judge_kind="local")
    gate_on_v1()
    line = Line()
    line.calls("xx.")
    return line


def confirm(line, reviewer):
    review(Call.objects.earliest("pk"), reviewer)
    count_all_changes(line.agent)


def test_claude_drafts_from_confirmed_findings_only(line, reviewer, viewer, messages_server):
    fix = line.fix(reviewer)
    with pytest.raises(InputError, match="confirmed findings"):
        request_draft(fix=fix, user=reviewer)
    confirm(line, reviewer)
    with pytest.raises(PermissionDenied):
        request_draft(fix=fix, user=viewer)
    messages_server.script(ANSWER)
    with no_worker():
        assert request_draft(fix=fix, user=reviewer) == request_draft(fix=fix, user=reviewer)
    run_due()

    fix.refresh_from_db()
    assert fix.candidate.under_test.rules == NEW_RULES
    assert messages_server.requests[0]["messages"][0]["content"].count('"reason"') == 1
    assert spent_today(line.agent) == Draft.objects.get().cost_usd > 0
    assert not fix.candidate.gate_runs.exists()


@pytest.mark.parametrize(("status", "state"), [(401, "failed"), (529, "waiting")])
def test_a_failed_draft_says_why_and_makes_no_candidate(
    line, reviewer, messages_server, status, state
):
    confirm(line, reviewer)
    messages_server.script(fails(status))
    request_draft(fix=line.fix(reviewer), user=reviewer)
    run_now(sweep_fixes)
    draft = Draft.objects.get()
    assert (draft.state, draft.candidate, "Anthropic" in draft.problem) == (state, None, True)


def test_the_weekly_draft_goes_to_the_gate_and_ships_only_on_a_pass(
    line, admin, messages_server, elevenlabs
):
    confirm(line, admin)
    run_now(draft_weekly_fixes)
    assert not Fix.objects.exists()

    hosted = deploy_to_elevenlabs(elevenlabs, admin, deploys=True, drafts_weekly=True)
    messages_server.script(ANSWER)
    run_now(draft_weekly_fixes)
    run_now(draft_weekly_fixes)
    run_now(sweep_fixes)
    gate_run = Draft.objects.get().candidate.gate_runs.get()
    assert (gate_run.verdict, Deployment.objects.count()) == ("inconclusive", 0)

    waive_all()
    run_now(sweep_fixes)
    assert hosted.prompts == [OLD_RULES, NEW_RULES]


def test_the_weekly_draft_leaves_a_dropped_fix_alone(line, admin):
    confirm(line, admin)
    automate(admin, drafts_weekly=True)
    close_fix(fix=line.fix(admin), user=admin)
    run_now(draft_weekly_fixes)
    assert not Draft.objects.filter(fix__pattern__criterion="false_confirmation").exists()


def test_one_fix_is_under_way_for_a_failure_and_a_deployed_one_cannot_change(line, admin):
    fix = line.fix(admin)
    with pytest.raises(InputError, match="already under way"):
        line.fix(admin)
    with pytest.raises(InputError, match="same as the baseline"):
        save_edit(fix=fix, prompt=OLD_RULES.replace("\n", "\r\n"), user=admin)
    line.deploy(fix)
    with pytest.raises(InputError, match="deployed or closed"):
        save_edit(fix=fix, prompt=NEW_RULES, user=admin)
    assert line.fix(admin) != fix
