import re

from playwright.sync_api import expect

from qa.scenarios.edits import edit_scenario
from qa.scenarios.folders import export_scenarios
from qa.scenarios.under_test import set_baseline
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
from tests.support.suite import PERSONAL, registered, stored, wrong_appointment


def test_a_wrong_appointment_is_promoted_and_fails_on_v1_but_not_on_v2(
    page, agent, reviewer, tmp_path
):
    set_baseline(under_test=registered("v1"))
    registered("v2")
    store(wrong_appointment())
    log_in(page, reviewer)
    page.goto("/review/")
    expect(page.locator(".item.current")).to_contain_text("Wrong write")
    page.keyboard.press("C")
    page.keyboard.press("e")

    expect(page.get_by_role("heading", level=1)).to_have_text("Check the draft")
    expect(page.get_by_role("row", name="Priya Halloran")).to_contain_text("Avery Ashdown")
    assert_accessible(page)
    expect(page.locator("#proof")).to_contain_text("It fails on v1, which took the call.")
    page.get_by_placeholder("Another detail").fill("Ignatius")
    page.get_by_placeholder("Another detail").press("Enter")
    expect(page.get_by_text("Nothing was spotted")).to_be_visible()
    page.get_by_role("button", name="Approve and run").click()

    expect(page.locator("#source")).to_contain_text("Fails, as it must")
    expect(page.get_by_role("row", name="v1")).to_contain_text("Failed")
    page.get_by_role("button", name="Run on v2").click()
    expect(page.get_by_role("row", name="v2")).to_contain_text("Passed")
    assert_accessible(page)

    page.get_by_role("link", name="Wrong write").click()
    expect(page.get_by_role("link", name="reschedule-wrong-write")).to_be_visible()

    export_scenarios(agent=agent, folder=tmp_path)
    exported = (tmp_path / "reschedule-wrong-write.yaml").read_text()
    spoken = ("seven seven three", "nine four two", "Ignatius")
    assert not [value for value in (*PERSONAL, *spoken) if value in exported]


def test_the_editor_stores_what_was_typed_and_drops_none_of_it(page, agent, admin):
    scenario = stored("question-hours", conversation={"lines": ["Hello. When do you", "open?"]})
    log_in(page, admin)
    page.goto(f"/scenarios/{scenario.pk}/edit/")
    lines, name = page.get_by_label("Lines", exact=True), page.get_by_label("Name", exact=True)

    lines.fill("Hello.\nWhen do you open?")
    page.get_by_label("Pursues a goal").check()
    page.get_by_label("Turns allowed").fill("0")
    page.get_by_label("Says fixed lines").check()
    name.press("Enter")
    expect(page.locator("#field-refused")).to_contain_text("Turns allowed")
    page.get_by_label("Pursues a goal").check()
    page.get_by_label("Turns allowed").fill("")
    page.get_by_label("Says fixed lines").check()
    name.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    expect(lines).to_have_value("Hello.\nWhen do you open?")

    name.fill("opening-hours")
    page.get_by_role("button", name="Edit the file").click()
    file = page.get_by_label("The scenario’s YAML")
    expect(file).to_have_value(re.compile("^name: opening-hours"))
    file.fill(f"# Mine\n{file.input_value()}")
    page.get_by_role("button", name="Use the form").click()
    expect(name).to_have_value("opening-hours")

    scenario.refresh_from_db()
    edit_scenario(scenario=scenario, text=f"# Theirs\n{scenario.text}", user=admin)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert").first).to_contain_text("# Theirs")
    expect(name).to_have_value("opening-hours")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("opening-hours")
    scenario.refresh_from_db()
    assert scenario.text.startswith("# Mine\nname: opening-hours")
