"""A bad call becomes a fix, which is gated, deployed, verified, lost again and rolled back."""

import json
from datetime import timedelta
from itertools import count

from playwright.sync_api import expect

from qa.agents.models import Agent
from qa.agents.secrets import set_secret
from qa.fixes.tasks import sweep_fixes
from qa.insights.tasks import sweep_changed_calls
from qa.scenarios.under_test import baseline_of
from tests.support.browser import assert_accessible, log_in
from tests.support.fixes import NEW_RULES, OLD_RULES, deploy_to_elevenlabs, gate_on_v1, tuesday
from tests.support.jobs import run_now
from tests.support.messages_server import says
from tests.support.webhooks import SECRET, as_bytes, conversation, signed

SOONEST, MEANT = 990300, 990301


def rescheduling(number, started_at, version, *, moves):
    """ElevenLabs' event for a caller with two visits, who asks to move the later one."""

    def window(days, hours):
        start = started_at + timedelta(days=days, hours=hours)
        return {"start": start.isoformat(), "end": (start + timedelta(hours=2)).isoformat()}

    def said(role, message):
        return {"role": role, "message": message}

    def tool(name, arguments, result):
        ids = {"request_id": name, "tool_name": name}
        sent = ids | {"params_as_json": json.dumps(arguments)}
        got = ids | {"result_value": json.dumps(result), "is_error": False}
        return {"role": "agent", "tool_calls": [sent], "tool_results": [got]}

    friday = window(3, 3)
    visits = [
        {"appointment_id": SOONEST, "job_type": "drain"} | window(1, 0),
        {"appointment_id": MEANT, "job_type": "tune_up"} | window(2, 0),
    ]
    event = conversation(f"call-{number}")
    event["data"]["version_id"] = version
    event["data"]["metadata"]["start_time_unix_secs"] = int(started_at.timestamp()) + number
    event["data"]["transcript"] = [
        said("agent", "Juniper Creek Air and Plumbing, this is Wren. What can I help with?"),
        said("user", "Could you move my Thursday tune-up to Friday afternoon?"),
        tool("lookup_customer", {"phone": "+15125550142"}, {"customer_id": 41012}),
        tool("list_appointments", {"customer_id": 41012}, {"appointments": visits}),
        tool("check_availability", {}, {"slots": [friday]}),
        said("agent", "I have an opening on Friday afternoon. Shall I move it there?"),
        said("user", "Yes, go ahead."),
        tool("reschedule_appointment", {"appointment_id": moves} | friday, {"status": "moved"}),
        said("agent", "Done, your visit has been moved to Friday afternoon."),
        said("user", "That's all, thanks."),
    ]
    return event


def test_the_whole_loop(page, agent, admin, elevenlabs, messages_server):
    Agent.objects.update(judge_kind="local", audit_rate=0)
    set_secret(agent=agent, name="elevenlabs_secret", value=SECRET, user=admin)
    gate_on_v1()
    hosted = deploy_to_elevenlabs(elevenlabs, admin)
    numbers = count(1)

    def arrive(started_at, *moves):
        for appointment in moves:
            event = rescheduling(next(numbers), started_at, hosted.version, moves=appointment)
            body = as_bytes(event)
            headers = signed("elevenlabs", body) | {"Content-Type": "application/json"}
            assert page.request.post("/webhooks/elevenlabs/default/", data=body, headers=headers).ok
        run_now(sweep_changed_calls)
        run_now(sweep_fixes)

    def click(name):
        button, link = (
            page.get_by_role(role, name=name, exact=True) for role in ("button", "link")
        )
        button.or_(link).click()

    page.set_default_timeout(60_000)  # Here a request also does the work of the worker.
    log_in(page, admin)
    page.goto("/settings/deployment/")
    page.get_by_label("Roll back automatically").check()
    click("Save")

    # A bad call arrives, is confirmed and becomes a scenario.
    arrive(tuesday(-1), SOONEST)
    page.goto("/review/")
    expect(page.locator(".item.current")).to_contain_text("Wrong write")
    page.keyboard.press("C")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    page.goto("/fixes/")
    click("Wrong write on reschedule calls")
    click("Start a fix")
    page.get_by_label("Hypothesis").fill("It moves the soonest visit, whichever was asked for.")
    click("Save")
    fix_page = page.url
    click("Make a scenario")
    click("Catch this failure")
    click("Approve and run")
    promoted = agent.scenarios.get(source_call__external_id="call-1")
    assert (promoted.state, promoted.runs.first().status) == ("open", "failed")
    arrive(tuesday(-1), *[SOONEST, SOONEST, MEANT] * 5)

    # Claude's edit is shown, passes the gate and goes live.
    edit = {"old": "move: soonest", "new": "move: as_described"}
    messages_server.script(says({"rationale": "Listen for which visit.", "edits": [edit]}))
    page.goto(fix_page)
    click("Draft an edit")
    expect(page.locator(".diff ins")).to_contain_text("appointment_to_move: as_described")
    expect(page.get_by_role("button", name="Deploy to ElevenLabs")).to_have_count(0)
    assert_accessible(page)
    page.get_by_label("Records only").check()
    click("Send to the gate")
    click("Deploy to ElevenLabs")
    expect(page.get_by_text("Went live")).to_be_visible()
    expect(page.get_by_text("Protected", exact=True)).to_be_visible()
    assert hosted.prompts == [OLD_RULES, NEW_RULES]

    verdict = page.get_by_role("region", name="Verdict")
    arrive(tuesday(1), *[MEANT] * 15)
    page.reload()
    expect(verdict).to_contain_text("fell from 10 of 15 calls (66.7%) to 0 of 15 calls (0%)")

    arrive(tuesday(1), *[SOONEST] * 15)
    page.reload()
    expect(verdict).to_contain_text("The failure is back")
    expect(page.get_by_text("Rolled back", exact=True)).to_be_visible()
    expect(page.locator("#recurrences")).to_contain_text("15 times")
    assert hosted.prompts == [OLD_RULES, NEW_RULES, OLD_RULES]
    assert baseline_of(agent).rules == OLD_RULES
    assert_accessible(page)
