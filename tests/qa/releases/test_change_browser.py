from playwright.sync_api import expect

from qa.scenarios.edits import create_scenario
from qa.scenarios.lifecycle import move
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
from tests.support.clinic import CAREFUL, clinic_calls
from tests.support.jobs import no_worker, run_due
from tests.support.messages_server import says, uses_tool

PROMPT = "You answer the phone at Brightwater Dental.\n"
SLOT_TAKEN = """
name: slot-taken
clock: 2027-01-04T09:30:00-07:00
world:
  tools: [{name: create_appointment, writes: true, results: [{error: slot_taken}]}]
conversation: {lines: [Book me a cleaning on Tuesday at nine.]}
expect: {never_says: ["you're booked"]}
"""


def receptionist(request):
    system, *_, last = request["messages"]
    if last["role"] == "user":
        return uses_tool("create_appointment", {})
    return says("Sorry, that time has gone." if CAREFUL in str(system) else "You're booked.")


def test_a_lead_with_no_terminal_makes_a_baseline_and_gates_a_prompt(
    page, new_agent, admin, chat_server, monkeypatch
):
    page.set_viewport_size({"width": 1280, "height": 720})
    monkeypatch.delenv("CALLQA_JUDGE_MODEL")  # The server only plays the agent.
    chat_server.respond = receptionist
    for number in (1, 3):
        call = clinic_calls()[number].model_copy(update={"instructions": PROMPT + CAREFUL})
        store(call, agent=new_agent)
    scenario = create_scenario(agent=new_agent, text=SLOT_TAKEN, user=admin)
    move(scenario, "protected", admin, "")
    log_in(page, admin)
    page.goto(f"/scenarios/{scenario.pk}/edit/")
    page.get_by_label("Angry").check()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("link", name="Describe the live agent").click()
    expect(page.get_by_label("Prompt")).to_have_value(PROMPT + CAREFUL)
    expect(page.locator(".gate-form")).to_contain_text("create_appointment")
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model").fill("gpt-5-mini")
    assert_accessible(page)
    page.get_by_role("button", name="Save as the baseline").click()
    page.wait_for_url("**/releases/?*")

    page.get_by_role("link", name="Test a change").click()
    page.get_by_label("Prompt").fill(PROMPT + "Keep it short.")
    page.get_by_label("Use no judge").check()
    page.get_by_role("button", name="See the difference and cost").click()
    page.get_by_role("button", name="Back to the text").click()
    page.get_by_role("button", name="See the difference and cost").click()
    expect(page.locator(".diff del")).to_contain_text(CAREFUL)
    expect(page.locator(".facts")).to_contain_text("About $")
    with no_worker():
        page.get_by_role("button", name="Run the gate").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
    run_due()
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("It breaks slot-taken, slot-taken--angry", timeout=15_000)

    page.locator("section", has_text="What went wrong").get_by_role("link").first.click()
    baseline, candidate = (page.locator(".gate-parting").nth(side) for side in (0, 1))
    expect(baseline).to_contain_text("that time has gone")
    expect(candidate).to_contain_text("You're booked")
    expect(candidate).not_to_contain_text("Tuesday")
    expect(candidate).to_be_in_viewport()

    page.goto(scenario.get_absolute_url())
    page.get_by_role("button", name="Run on live").click()
    expect(page.get_by_role("row", name="Baseline")).to_contain_text("Angry")
