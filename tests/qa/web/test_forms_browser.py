"""What `forms.js` promises of every form, tried on pages of several kinds."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from qa.scenarios.edits import create_scenario
from qa.scenarios.models import Scenario
from scoring import example
from tests.support.browser import log_in


@pytest.fixture
def asked(page):
    """The questions that the browser put. Each is answered with "stay"."""
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.dismiss()))
    return questions


def leave(page):
    page.get_by_role("link", name="Calls", exact=True).click(no_wait_after=True)


def assert_kept_from_leaving(page, asked):
    with page.expect_event("dialog"):
        leave(page)
    assert asked.pop() == "beforeunload"


def test_leaving_asks_until_the_typing_is_saved(page, agent, admin, asked):
    log_in(page, admin)
    page.goto(f"/settings/agents/{agent.slug}/")
    page.get_by_label("Name").fill("Front desk")
    assert_kept_from_leaving(page, asked)
    page.get_by_label("Name").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Saved.")

    page.goto("/account/tokens/")
    page.get_by_label("Name").fill("Nightly")
    page.get_by_label("Name").press("Enter")
    expect(page.locator("#secret")).to_be_visible()

    page.goto("/rubric/edit/")
    page.locator("#text").press("ControlOrMeta+End")
    page.keyboard.insert_text("# Checked in May.\n")
    page.get_by_role("button", name="Review the changes").click()
    page.get_by_label("Note for the history").click()
    assert_kept_from_leaving(page, asked)
    page.get_by_label("Note for the history").press("Enter")
    expect(page.get_by_role("status").first).to_contain_text("Saved as version 2")
    leave(page)
    page.wait_for_url("**/calls/")
    assert not asked


def test_typing_is_put_back_after_a_refusal_and_after_a_login(page, agent, admin, asked):
    text = (example.SCENARIOS / "book-repair.yaml").read_text()
    scenario = create_scenario(agent=agent, text=text, user=admin)
    Scenario.objects.update(state="protected")
    log_in(page, admin)
    page.goto(scenario.get_absolute_url())
    page.get_by_role("button", name="Quarantine…").click()
    reason = page.locator("#quarantine [name=reason]")
    reason.fill("The calendar is flaky")
    Scenario.objects.update(state="draft")
    page.get_by_role("button", name="Quarantine", exact=True).click()
    expect(page.locator("[data-refusal]")).to_be_visible()
    expect(reason).to_have_value("The calendar is flaky")
    expect(reason).to_be_visible()
    page.keyboard.press("Escape")

    admin.set_password("a long enough password")
    admin.save()
    log_in(page, admin)
    page.goto(f"/settings/agents/{agent.slug}/")
    page.get_by_label("Name").fill("Front desk")
    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    page.get_by_label("Name").press("Enter")
    page.get_by_label("Username").fill(admin.username)
    page.get_by_label("Password").fill("a long enough password")
    page.get_by_label("Password").press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Front desk")
    assert not asked
