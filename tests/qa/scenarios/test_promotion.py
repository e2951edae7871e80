import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from qa.gold.labels import adjudicate, promote_review, unsettled_labels
from qa.jobs.models import Job
from qa.scenarios import proposed_suite
from qa.scenarios.coverage import coverage_of, near_duplicates
from qa.scenarios.edits import edit_scenario
from qa.scenarios.folders import export_scenarios
from qa.scenarios.models import Promotion, Scenario
from qa.scenarios.promotion import (
    dismiss_guess,
    promote,
    promote_worst,
    replace_leftover,
    start_proof,
)
from qa.scenarios.trials import request_trial
from qa.scenarios.under_test import register, set_baseline
from scoring.errors import InputError
from scoring.scenarios.expectations import Expectations
from scoring.scenarios.files import dump_scenario
from tests.support.calls import CREATE_JOB, LOOKUPS, booking, false_booking, store
from tests.support.clinic import clinic_calls
from tests.support.jobs import no_worker, run_due
from tests.support.messages_server import fails, says
from tests.support.reviews import audit, review
from tests.support.scenarios import RUBRIC, wren
from tests.support.suite import PERSONAL, promoted, registered, stored, wrong_appointment
from tests.support.users import make_user


def test_nothing_leaves_the_server_until_a_person_approves_it(reviewer, agent, tmp_path):
    scenario = promoted(reviewer)
    assert (scenario.state, scenario.safety_critical) == ("draft", True)
    assert export_scenarios(agent=agent, folder=tmp_path) == []
    edit_scenario(scenario=scenario, text=scenario.text, user=reviewer, approve=True)
    assert scenario.state == "open"
    assert export_scenarios(agent=agent, folder=tmp_path) == [scenario]
    assert not [value for value in (*PERSONAL, "Owes") if value in scenario.text]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("Ignatius", "Mrs halloran"),
        lambda text: text.replace("Ignatius", "seven seven three oh nine four two"),
        lambda text: f"# From Priya's call\n{text}",
    ],
)
def test_a_value_of_the_source_blocks_approval_and_later_edits(reviewer, edit):
    scenario = promoted(reviewer, approve=True)
    text = edit(scenario.text)

    with pytest.raises(InputError, match="still holds details"):
        edit_scenario(scenario=scenario, text=text, user=reviewer, approve=True)
    with pytest.raises(InputError, match="approve the new text"):
        edit_scenario(scenario=scenario, text=text, user=reviewer)
    assert Scenario.objects.get().version == 1


def test_expectations_that_the_original_call_meets_prove_nothing(reviewer):
    scenario = promoted(reviewer)
    weak = scenario.document.model_copy(update={"expect": Expectations(outcome="rescheduled")})

    with pytest.raises(InputError, match="would not have caught it"):
        edit_scenario(scenario=scenario, text=dump_scenario(weak), user=reviewer, approve=True)


def test_a_replaced_leftover_is_a_known_value_from_then_on(reviewer):
    scenario = promoted(reviewer)
    before = scenario.text
    replace_leftover(scenario=scenario, text="Ignatius", user=reviewer)

    assert "Ignatius" not in scenario.text
    with pytest.raises(InputError, match="for Ignatius"):
        edit_scenario(scenario=scenario, text=before, user=reviewer, approve=True)


def test_erasing_the_call_keeps_only_approved_text(reviewer):
    draft, kept = promoted(reviewer), promoted(reviewer, call_id="c-2")
    replace_leftover(scenario=kept, text="Ignatius", user=reviewer)
    edit_scenario(scenario=kept, text=kept.text, user=reviewer, approve=True)
    draft.agent.calls.all().delete()

    assert list(Scenario.objects.all()) == [kept]
    assert [version.text for version in kept.versions.all()] == [kept.text]
    assert not Promotion.objects.exists()


def test_only_a_confirmed_finding_is_promoted_and_only_once(reviewer, viewer):
    call = store(wrong_appointment())
    with pytest.raises(InputError, match="Confirm a finding first"):
        promote_worst(call=call, user=reviewer)
    unsure = review(call, reviewer, "unsure").findings.first()
    with pytest.raises(InputError, match="Confirm the finding"):
        promote(call=call, finding=unsure, user=reviewer)

    review(call, reviewer)
    with pytest.raises(PermissionDenied):
        promote_worst(call=call, user=viewer)
    assert promote_worst(call=call, user=reviewer) == promote_worst(call=call, user=reviewer)


def test_a_scenario_does_not_give_away_a_call_that_is_still_to_be_audited(reviewer, agent):
    second = make_user("second")
    agent.second_audit_share = 1
    agent.save()
    call = store(wrong_appointment(), audit=True)
    audit(call, reviewer)
    review(call, reviewer)
    scenario = promote_worst(call=call, user=reviewer)

    assert list(Scenario.objects.open_to(reviewer)) == [scenario]
    assert not Scenario.objects.open_to(second)
    with pytest.raises(InputError, match="drawn for audit"):
        promote_worst(call=call, user=second)


def test_a_well_handled_call_is_protected_once_the_baseline_passes_it(reviewer):
    set_baseline(under_test=registered("v2"))
    scenario = promote_worst(call=store(wrong_appointment(moved=990301)), user=reviewer)
    edit_scenario(scenario=scenario, text=scenario.text, user=reviewer, approve=True)
    start_proof(scenario=scenario, user=reviewer)

    assert (scenario.origin, scenario.safety_critical) == ("good_call", False)
    assert list(Scenario.objects.gating()) == [scenario]


def test_a_near_duplicate_is_pointed_out(reviewer):
    alike = stored("reschedule-right-visit")
    stored("cancel-right-visit")

    assert [other for other, _ in near_duplicates(promoted(reviewer), RUBRIC, reviewer)] == [alike]


def test_proposals_fill_the_holes_in_coverage(reviewer, agent):
    recent = {"started_at": timezone.now() - timedelta(days=1)}
    review(store(false_booking("c-1", **recent)), reviewer)
    store(booking("c-2"))
    stored("person-requested")

    def states(rows):
        return {row.name: row.state for row in getattr(coverage_of(agent, RUBRIC, reviewer), rows)}

    assert states("failures")["False confirmation"] == states("paths")["outage"] == "hole"
    assert states("intents")["callback"] == states("paths")["transfer"] == "gated"
    proposals = proposed_suite.proposals_for(agent, reviewer)
    assert {"False confirmation: booking", "Booking: booked"} <= {item.title for item in proposals}

    for proposal in proposals:
        proposed_suite.draft_proposal(agent=agent, proposal=proposal, user=reviewer)
    assert states("failures")["False confirmation"] == "not_gating"
    assert proposed_suite.proposals_for(agent, reviewer) == []


def test_the_tools_and_criteria_of_real_calls_are_holes_until_drafted(client, reviewer, new_agent):
    for number in (1, 3, 6, 16):
        store(clinic_calls()[number], agent=new_agent)
    rubric = new_agent.current_rubric().rubric

    def holes(kind):
        rows = getattr(coverage_of(new_agent, rubric, reviewer), kind)
        return {row.name: row.calls for row in rows if row.state == "hole" and row.calls}

    assert holes("intents").items() >= {"booking": 2, "cancel": 1}.items()
    assert holes("criteria").items() >= {"False confirmation": 1, "Write failed": 1}.items()
    assert (holes("tools")["lookup_patient"], len(holes("tools"))) == (3, 6)

    client.force_login(reviewer)
    page = client.get("/scenarios/coverage/?agent=new").text
    client.post(re.search(r'action="([^"]+)">.{,200}from a call: cancel_appointment', page)[1])
    # Its world can book too, and yet nothing in it shows that the agent does.
    assert set(holes("tools")) == {"check_slots", "create_appointment", "transfer_call"}

    for proposal in proposed_suite.proposals_for(new_agent, reviewer):
        proposed_suite.draft_proposal(agent=new_agent, proposal=proposal, user=reviewer)
    assert holes("tools") == holes("intents") == {}
    assert "Finds one of the patients" in client.get("/scenarios/new/?agent=new").text


def test_claude_drafts_cases_only_for_rules_that_the_prompt_has(
    client, reviewer, agent, messages_server
):
    set_baseline(under_test=registered("claude"))
    promoted(reviewer)
    case = {
        "name": "No guessed price",
        "rule": "Never guess a price.",
        "intent": "question",
        "after_hours": False,
        "lines": ["Roughly what does a new furnace cost?"],
        "must_write": [],
        "must_not_write": ["create_job"],
        "says": ["on site"],
        "never_says": [],
        "never_fires": ["invented_price"],
    }
    bad = [case | {"rule": "Always sing."}, case | {"must_write": ["send_flowers"]}]
    messages_server.script(says({"cases": [case, *bad]}))
    client.force_login(reviewer)
    page = client.post("/scenarios/propose/", {"from_prompt": "on"}, follow=True).text

    draft = agent.scenarios.get(origin="prompt")
    assert (draft.name, draft.state) == ("no-guessed-price", "draft")
    assert all(words in page for words in (draft.name, "not in the prompt", "not a write"))
    assert "seen in a real call" not in str(messages_server.requests)


def test_the_page_does_not_wait_for_claude_or_ask_twice(
    client, reviewer, messages_server, monkeypatch
):
    set_baseline(under_test=registered("claude"))
    client.force_login(reviewer)
    with no_worker():
        for _ in range(2):
            page = client.post("/scenarios/propose/", {"from_prompt": "on"}, follow=True).text
    queued = Job.objects.filter(kind__endswith="draft_cases")
    assert ("The model is writing" in page, len(queued), messages_server.requests) == (True, 1, [])

    messages_server.script(fails(401))
    run_due()
    assert "The model drafted no cases" in client.get("/scenarios/?state=draft").text


def test_a_word_taken_for_a_name_can_be_put_back_but_a_recorded_name_cannot(client, reviewer):
    call = wrong_appointment()
    said = call.turns[1].model_copy(update={"text": f"{call.turns[1].text} It's under Warranty."})
    call = store(call.model_copy(update={"turns": (call.turns[0], said, *call.turns[2:])}))
    review(call, reviewer)
    scenario = promote_worst(call=call, user=reviewer)
    assert "under Warranty" not in scenario.document.conversation.goal

    with pytest.raises(InputError, match="only guessed"):
        dismiss_guess(scenario=scenario, text="Priya Halloran", user=reviewer)
    client.force_login(reviewer)
    url = f"{scenario.get_absolute_url()}edit/file/"
    assert re.findall(r'name="dismiss" value="(.*?)"', client.get(url).text) == ["Warranty"]
    client.post(url, {"version": scenario.version, "dismiss": "Warranty"})
    scenario.refresh_from_db()
    edit_scenario(scenario=scenario, text=scenario.text, user=reviewer, approve=True)

    assert "under Warranty" in scenario.document.conversation.goal
    assert [detail for detail in PERSONAL if detail in scenario.text] == []


@pytest.mark.parametrize(
    ("version", "told"),
    [("v1", ">fails on v1</a>, which took the call"), ("v2", "It does not fail on v1")],
)
def test_a_draft_is_run_on_the_version_that_took_the_call(client, reviewer, agent, version, told):
    register(agent=agent, file=replace(wren(version), name="v1"))
    scenario = promoted(reviewer)
    client.force_login(reviewer)

    assert scenario.awaits_approval
    for page in ("scenarios:edit", "scenarios:detail"):
        assert told in client.get(reverse(page, args=[scenario.pk])).text


def test_a_draft_that_holds_a_known_detail_is_sent_to_no_agent(reviewer):
    scenario = promoted(reviewer)
    edit_scenario(scenario=scenario, text=scenario.text.replace("Ignatius", "Priya"), user=reviewer)
    with pytest.raises(InputError, match="still holds details of the call"):
        request_trial(scenario=scenario, under_test=registered("v2"), user=reviewer)


def test_replacing_a_detail_keeps_comments_and_clears_them_too(reviewer):
    scenario = promoted(reviewer)
    edit_scenario(scenario=scenario, text=f"# Ask Ignatius first\n{scenario.text}", user=reviewer)
    replace_leftover(scenario=scenario, text="Ignatius", user=reviewer)

    assert scenario.text.startswith("# Ask ")
    assert "Ignatius" not in scenario.text


def test_a_fault_that_was_met_well_can_be_approved_and_then_protected(reviewer):
    set_baseline(under_test=registered("v2"))
    attempts = [CREATE_JOB | {"status": "error"}, CREATE_JOB]
    call = store(booking(tool_calls=[*LOOKUPS, *attempts]))
    review(call, reviewer)
    scenario = promote_worst(call=call, user=reviewer)
    edit_scenario(scenario=scenario, text=scenario.text, user=reviewer, approve=True)

    assert (scenario.criterion, scenario.state) == ("write_retry", "open")
    assert [run.status for run in scenario.runs.all()] == ["passed"]


def test_a_finding_that_was_ruled_a_pass_is_not_promoted(reviewer, admin, agent):
    call = store(wrong_appointment())
    promote_review(review=review(call, admin, decision="rejected"), user=admin)
    promote_review(review=review(call, reviewer), user=reviewer)
    label = unsettled_labels(agent).get(criterion="wrong_write")
    adjudicate(label=label, user=admin, ruling="pass")

    finding = call.reviews.standing().first().findings.get(criterion="wrong_write")
    with pytest.raises(InputError, match="Confirm the finding"):
        promote(call=call, finding=finding, user=reviewer)
