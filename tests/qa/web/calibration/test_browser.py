from playwright.sync_api import expect

from qa.agents.judges import current_judge
from qa.gold.planted_faults import plant_cases
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import false_booking, store
from tests.support.gold import CLAIM, challenge, clean_calls


def test_from_blind_audit_to_an_accepted_judge(page, agent, admin, reviewer):
    agent.second_audit_share = 0
    agent.save()
    call = store(false_booking(), audit=True)
    row = page.get_by_role("row").filter(has_text="False confirmation").first
    accept = page.get_by_role("button", name="Accept this judge")

    # The reviewer audits blind, is unsure, and settles it. The label is gold.
    log_in(page, reviewer)
    page.goto("/review/")
    expect(page.locator(".item.current")).to_be_visible()
    expect(page.locator("#machine-score")).to_have_count(0)
    page.get_by_role("button", name="False confirmation: unsure").click()
    page.keyboard.press("s")
    expect(page.locator("#machine-score")).to_be_visible()
    page.goto("/calibration/adjudication/next/")
    assert_accessible(page)
    page.keyboard.press("f")
    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    page.get_by_role("link", name="Gold labels").click()
    expect(row).to_contain_text("Fail")
    expect(row).to_contain_text("Blind audits")

    # A reviewer has no button, and the request itself is refused.
    page.get_by_role("link", name="Acceptance", exact=True).click()
    expect(page.get_by_text("Only an admin can accept")).to_be_visible()
    expect(accept).to_have_count(0)
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    address = f"/calibration/judges/{current_judge(agent).pk}/accept/"
    refused = page.request.post(address, form={"csrfmiddlewaretoken": token})
    assert (refused.status, "admin" in refused.text()) == (403, True)

    # The admin waives the other criteria, and is still refused.
    log_in(page, admin)
    page.reload()
    for other in page.locator(f"[name=waiver-criteria]:not([value={CLAIM}])").all():
        other.check()
    page.locator("[name=waiver-reason]").fill("Too rare to sample yet")
    page.get_by_role("button", name="Record the waiver").click()
    accept.click()
    expect(page.get_by_role("status")).to_contain_text(
        "cannot be accepted yet: False confirmation (not enough evidence)."
    )
    expect(row).to_contain_text("1 of the 39 confirmed failures")
    assert_accessible(page)

    # More evidence: an imported challenge set, completed by planted faults at one key each.
    challenge(agent, tp=37)
    clean_calls(agent, 3)
    plant_cases(agent=agent, criteria=[CLAIM], user=admin)
    page.goto("/calibration/planted/next/")
    assert_accessible(page)
    for key, left in (("d", 2), ("z", 3), ("c", 2), ("c", 1), ("c", 0)):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator(".crumbs")).to_contain_text(f"{left} waiting")
    page.get_by_role("link", name="See the figures").click()
    expect(row).to_contain_text("Accepted on challenge set")
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    row.get_by_role("link").click()
    expect(page.get_by_text("Accepted at 39 failures")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Acceptance", exact=True).click()
    accept.click()
    expect(page.get_by_text("Accepted by admin on")).to_be_visible()
    call.refresh_from_db()
    assert not call.is_provisional
