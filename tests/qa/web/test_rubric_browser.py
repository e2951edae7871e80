from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
from tests.support.front_desk import desk_call


def test_an_admin_sets_up_an_agent_without_writing_yaml(page, admin, new_agent):
    store(desk_call(), agent=new_agent)
    log_in(page, admin)
    page.goto("/rubric/setup/?agent=new")
    assert_accessible(page)
    page.get_by_role("button", name="Confirm all that are inferred").click()
    page.locator("#prices").get_by_label("Price", exact=True).fill("1,200")
    page.keyboard.press("Enter")

    expect(page.locator("#changed-calls")).to_contain_text("Found: invented price")
    assert_accessible(page)
    page.get_by_role("button", name="Save as version 2").click()
    expect(page.get_by_text("Scoring 1 call again")).to_be_visible()

    page.get_by_role("link", name="Facts", exact=True).click()
    page.get_by_role("button", name="Add a price").click()
    for typed in ("Filling", "180"):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    assert_accessible(page)
    page.get_by_role("button", name="Review the changes").click()
    expect(page.locator("#changed-calls")).to_contain_text("None of the latest 1 call")
    page.get_by_role("button", name="Save as version 3").click()
    expect(page.get_by_text("Filling: 180")).to_be_visible()

    rubric = new_agent.current_rubric().rubric
    assert set(rubric.tools) == {"lookup_patient", "book_appointment"}
    assert [price.amount for price in rubric.facts.prices] == [1200, 180]
