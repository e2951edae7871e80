from playwright.sync_api import expect

from qa.scenarios.folders import export_scenarios
from qa.scenarios.under_test import set_baseline
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
from tests.support.suite import PERSONAL, registered, wrong_appointment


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
    page.get_by_role("button", name="Replace Ignatius").click()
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
