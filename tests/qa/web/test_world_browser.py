from playwright.sync_api import expect

from qa.agents.judges import current_judge
from qa.gold.acceptance import waive
from qa.releases.candidates import propose
from qa.releases.gate_runs import open_gate_run
from qa.releases.runner import play
from qa.scenarios.under_test import register, set_baseline
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
from tests.support.clinic import CAREFUL, clinic_agent, clinic_calls, receptionist


def test_a_clinics_failure_gates_a_model_with_no_yaml_typed(
    page, new_agent, admin, chat_server, tmp_path, monkeypatch
):
    monkeypatch.delenv("CALLQA_JUDGE_MODEL")  # The local judge scores, and the server only plays.
    chat_server.respond = receptionist
    boastful = register(agent=new_agent, file=clinic_agent(tmp_path, "boastful"))
    careful = register(agent=new_agent, file=clinic_agent(tmp_path, "careful", CAREFUL))
    set_baseline(under_test=boastful)
    for number in (1, 3, 6, 16):
        store(clinic_calls()[number], agent=new_agent)
    log_in(page, admin)
    page.goto("/review/?agent=new")
    expect(page.locator(".item", has_text="False confirmation").first).to_be_visible()
    page.keyboard.press("C")
    page.keyboard.press("e")

    page.wait_for_url("**/scenarios/*/edit/")
    expect(page.locator("#world")).to_contain_text("create_appointment Adds to the appointments")
    expect(page.locator("#world")).to_contain_text("For start Tue 5 Jan at 09:00, it refuses")
    assert_accessible(page)
    page.get_by_role("button", name="Approve and run").click()
    expect(page.get_by_role("row", name="boastful")).to_contain_text("Failed")
    page.get_by_role("button", name="Run on careful").click()
    expect(page.get_by_role("row", name="careful")).to_contain_text("Passed")
    scenario = new_agent.scenarios.get()
    assert not [it for it in ("Owen", "Faraday", "P-10", "1975", "A-900") if it in scenario.text]

    set_baseline(under_test=careful)
    page.reload()
    page.get_by_role("button", name="Check stability").click()
    expect(page.locator(".page-head")).to_contain_text("Protected")
    # A claim is for the judge to hear, and one that is neither accepted nor waived cannot block.
    waive(judge=current_judge(new_agent), criteria=None, reason="Trial week", days=7, user=admin)
    gate_run = open_gate_run(candidate=propose(under_test=boastful, user=admin), user=admin)
    play(gate_run=gate_run)
    page.goto(f"/releases/runs/{gate_run.pk}/")
    expect(page.locator(".page-head")).to_contain_text("Block")
    expect(page.get_by_role("row", name=scenario.name)).to_contain_text("Block")
