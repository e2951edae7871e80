import json
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from qa.accounts.models import AuditEvent
from qa.agents.services import get_agent, save_rubric
from qa.releases.baselines import release_candidate
from qa.releases.erasure import forget_earlier_texts
from qa.releases.live_agent import shared_instructions
from qa.releases.models import GateRun
from qa.scenarios.models import AgentUnderTest, Scenario
from qa.scenarios.under_test import baseline_of, load, set_baseline
from qa.web.releases.divergence import parting
from qa.web.timeline import timeline
from scoring.call import Call, ToolCall, Turn
from scoring.example import AGENTS
from tests.support.calls import booking, store
from tests.support.jobs import no_worker, run_due
from tests.support.releases import gated, small_suite
from tests.support.scenarios import RUBRIC
from tests.support.suite import registered, stored

pytestmark = pytest.mark.django_db

EXPORT = Path(__file__).parents[2] / "fixtures" / "agents" / "retell.json"
CHANGE, DESCRIBE = "/releases/change/", "/releases/describe/"
LIVE = {"name": "live", "kind": "openai", "model": "gpt-5-mini", "prompt": "Be kind."}


def hasty(**more):
    return {"name": "faster", "rules": registered("hasty").rules, "records_only": "on"} | more


def test_an_export_fills_the_form_and_only_an_admin_saves_it(client, reviewer, admin, chat_server):
    def read(text, **more):
        upload = SimpleUploadedFile("agent.json", text.encode())
        return client.post(f"{DESCRIBE}export/", {"export": upload, **more})

    client.force_login(reviewer)
    assert client.get(CHANGE).url.startswith(DESCRIBE)
    assert "It is not JSON" in read("<html>").text
    text = EXPORT.read_text().replace('"knowledge_base_ids": []', '"knowledge_base_ids": ["kb"]')
    assert "cannot be carried over: the knowledge base kb" in read(text).text
    page = read(text, partial="on")
    assert "SECRET" not in page.text
    assert "Left out: the knowledge base kb" in page.text
    typed = {field.name: field.value() for field in page.context["form"]} | {"baseline": ""}
    assert client.post(DESCRIBE, typed).status_code == 403

    client.force_login(admin)
    assert "Front desk is the baseline" in client.post(DESCRIBE, typed, follow=True).text
    agent = load(baseline_of(get_agent("default")))
    assert (agent.model, agent.spec.tools[0].given) == ("gpt-4.1", {"phone": "{{user_number}}"})
    assert AuditEvent.objects.filter(action="release.first", user=admin).exists()

    client.post(DESCRIBE, typed | {"model": "gpt-5-mini"})
    assert baseline_of(get_agent("default")).model == "gpt-5-mini"
    assert "No scenario is protected yet" in client.get(CHANGE).text


@pytest.mark.parametrize(
    "carried",
    [{key: "x"} for key in ("handlers", "base_url", "api_key", "rules", "prompt", "revision")],
)
def test_nothing_typed_names_code_a_file_or_an_address(carried, client, admin, chat_server):
    client.force_login(admin)
    page = client.post(DESCRIBE, LIVE | {"carried": json.dumps(carried), "baseline": ""})
    assert "Only an agent file on the server may give" in page.text
    assert not AgentUnderTest.objects.exists()


def test_a_baseline_needs_its_key_and_never_replaces_one_from_a_file(client, admin, request):
    client.force_login(admin)
    assert "needs OPENAI_API_KEY" in client.post(DESCRIBE, LIVE | {"baseline": ""}).text
    assert "valid choice" in client.post(DESCRIBE, LIVE | {"kind": "python"}).text
    request.getfixturevalue("chat_server")
    set_baseline(under_test=registered("v1"))
    assert "passes the gate replaces it" in client.post(DESCRIBE, LIVE | {"baseline": ""}).text
    page = client.post(DESCRIBE, LIVE, follow=True).text
    assert "with the model and tools of live" in page
    assert baseline_of(get_agent("default")).name == "v1"


def test_instructions_that_one_caller_had_are_not_offered():
    def call(name, caller, text):
        return store(booking(name).model_copy(update={"caller": caller, "instructions": text}))

    call("a", "+15125550101", "Greet Dana Whitlock.")
    agent = call("b", "+15125550101", "Greet Dana Whitlock.").agent
    assert shared_instructions(agent) == ""
    call("c", "+15125550102", "Be kind.")
    call("d", "+15125550103", "Be kind.")
    assert shared_instructions(agent) == "Be kind."


def test_instructions_pasted_in_set_up_are_offered(client, agent, admin):
    save_rubric(agent=agent, text="extends: general\nfacts: {instructions: Be kind.}", user=None)
    client.force_login(admin)
    assert client.get("/releases/describe/").context["form"].initial["prompt"] == "Be kind."


def test_a_change_is_previewed_then_run_cancelled_and_resumed(client, reviewer):
    small_suite()
    client.force_login(reviewer)
    same = baseline_of(get_agent("default")).rules.replace("\n", "\r\n")
    assert "the same as the baseline" in client.post(CHANGE, hasty(rules=same, run="")).text
    assert "needs a model" in client.post(CHANGE, hasty(variations="speaks_spanish", run="")).text
    page = client.post(CHANGE, hasty()).text
    assert "<ins>+when_asked_for_a_person: carry_on" in page
    assert "of 3 scenarios" in page
    assert "callqa asks no model" in page
    assert not GateRun.objects.exists()

    with no_worker():
        url = client.post(CHANGE, hasty(run="")).url
        assert "Waiting for the worker" in client.get(url).text
        page = client.post(f"{url}cancel/", follow=True).text
    assert f"cancelled by {reviewer}" in page
    run_due()
    assert not GateRun.objects.get().entries.exists()
    client.post(f"{url}resume/")
    assert GateRun.objects.get().verdict == "block"
    assert client.post(CHANGE, hasty(run="")).url == url


def test_a_variation_is_gated_as_a_scenario_of_its_own(client, admin):
    small_suite()
    blocked = gated("hasty", variations=["angry"])
    outcomes = {each.name: each.outcome for each in blocked.report.scenarios}
    assert outcomes["person-requested--angry"] == "block"
    client.force_login(admin)
    page = client.get(f"{blocked.get_absolute_url()}scenarios/person-requested--angry/").text
    assert "They part here" in page

    made = blocked.entries.count()
    forget_earlier_texts(scenario=Scenario.objects.get(name="person-requested"))
    assert blocked.entries.count() == made


def test_a_variation_that_the_baseline_fails_too_stops_no_release(admin):
    set_baseline(under_test=registered("v1"))
    scenario = stored("book-new-customer")
    passed = gated("v2", variations=["misheard"])
    assert "baseline mostly fails these variations too" in " ".join(passed.report.notes)
    release_candidate(gate_run=passed, user=admin)
    scenario.refresh_from_db()
    assert scenario.state == "protected"


def test_the_command_stores_a_variation_under_its_scenario(client, reviewer, capsys):
    scenario = stored("person-requested")
    call_command("run_scenarios", f"--candidate={AGENTS / 'v2.yaml'}", "--variation=angry")
    assert "person-requested--angry" in capsys.readouterr().out
    client.force_login(reviewer)
    varied = scenario.runs.exclude(fingerprint=scenario.fingerprint).get()
    assert "This is the variation" in client.get(varied.get_absolute_url()).text


def test_runs_part_where_the_sense_or_a_tool_call_does():
    def said(*texts, tools=(), cited=()):
        turns = [Turn(speaker=("caller", "agent")[n % 2], text=it) for n, it in enumerate(texts)]
        return timeline(Call(id="c", turns=turns, tool_calls=tools), RUBRIC, cited)

    opening = ("A cleaning.", "Of course, what is your name?", "Talia.")
    reworded = ("A cleaning.", "Sure, what is your name?", "Talia.")
    booked = said(*opening, "You are booked for nine.")
    assert parting(booked, booked) is None
    assert parting(booked, said(*reworded, "You are booked for nine.")) == 1
    assert parting(booked, said(*reworded, "Sorry, that time has gone.")) == 3
    assert parting(booked, said(*reworded, "You are booked for ten.", cited=[4])) == 3
    assert parting(booked, said(*opening)) == 3
    lookup = ToolCall(name="lookup_customer", after_turn=1)
    assert parting(booked, said(*opening, tools=[lookup])) == 1
