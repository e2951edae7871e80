"""An agency's lead and a client's reviewer share a day's work."""

import re

from playwright.sync_api import expect

from qa.agents.models import Agent
from qa.agents.services import create_agent
from qa.alerts.models import Watch
from tests.support.alerts import add_channel
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import booking, false_booking, store


def test_a_lead_and_a_client_share_the_work(page, admin, identity_provider, live_server):
    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    agent = Agent.objects.get(slug="default")
    rival = create_agent(slug="rival", name="Rival", rubric_text=agent.current_rubric().source)
    hidden = store(false_booking("rival-1"), agent=rival)
    bad, _, _ = store(false_booking("bad-1")), store(false_booking("bad-2")), store(booking("good"))
    add_channel(admin, "lead@example.com")
    identity_provider.register(live_server.url)
    identity_provider.add("ana-1", "ana@example.com")

    log_in(page, admin)
    page.goto("/settings/users/")
    invitation = page.locator("form", has_text="Invite someone")
    invitation.get_by_label("Username").fill("ana")
    invitation.get_by_label("Email").fill("ana@example.com")
    invitation.get_by_label("Default").check()
    press("Make the link")
    expect(page.get_by_text("log in with Acme ID as ana@example.com")).to_be_visible()

    page.goto("/calls/?agent=default&cap=any")
    press("Save view")
    page.get_by_label("Name of the view").fill("Caps")
    page.get_by_label("Share it").check()
    page.keyboard.press("Enter")
    press("Manage views", "link")
    page.get_by_label("Name", exact=True).fill("Capped calls")
    press("Save")
    page.get_by_label("Tell of new calls").select_option(label="lead@example.com")
    press("Set the alert")
    expect(page.get_by_text("will hear of new calls in “Capped calls”")).to_be_visible()
    assert Watch.objects.exists()
    press("Capped calls", "link")
    press("Assign", "link")
    page.get_by_label("admin").check()
    press("Assign")
    expect(page.get_by_text("2 calls are assigned to admin")).to_be_visible()

    page.goto(bad.get_absolute_url())
    press("Assigned to you")
    page.get_by_label("Reviewer").select_option(label="ana")
    page.locator("#ask").get_by_role("button", name="Assign").click()
    expect(page.locator("#assignee")).to_have_text("Assigned to ana")
    page.locator("#turn-2 .turn-text").click()
    page.locator("#comment-here").click()
    page.get_by_role("textbox", name="Comment").fill("Was this booked?")
    press("@ana")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#turn-2 + .comment")).to_contain_text("Was this booked? @ana")
    press("Edit")
    page.get_by_role("textbox", name="Comment").fill("Was this ever booked, @ana?")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#transcript .comment")).to_contain_text("edited · to ana")
    assert_accessible(page)
    press("Log out")

    press("Log in with Acme ID", "link")
    page.get_by_label("Subject").fill("ana-1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 call is assigned to you")).to_be_visible()
    assert page.request.get(hidden.get_absolute_url()).status == 404
    press("Mentions New", "link")
    press("turn 2 of bad-1", "link")
    expect(page.get_by_role("link", name="Mentions New")).to_have_count(0)
    expect(page.locator(".comment").get_by_role("button")).to_have_count(0)
    page.keyboard.press("o")
    page.get_by_role("textbox", name="Comment").fill("It was not.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#transcript .comment")).to_have_count(2)
    page.once("dialog", lambda dialog: dialog.accept())
    press("Delete")
    expect(page.locator("#transcript .comment")).to_have_count(1)

    press("Calls", "link")
    assert "rival" not in page.content().lower()
    press("Capped calls", "link")
    press("Review as a queue", "link")
    expect(page.locator("tbody th")).to_have_text(["bad-1"])
    press("Mine 1", "link")
    press("Start reviewing", "link")
    expect(page.locator("#transcript .comment")).to_have_count(1)
    page.keyboard.press("C")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing that is assigned to you is waiting")).to_be_visible()

    log_in(page, admin)
    page.goto("/review/team/")
    row = page.get_by_role("row", name=re.compile("^ana"))
    expect(row).to_contain_text(re.compile(r"1 of 1 done.*100%\s*1 of 1; 2", re.DOTALL))
    page.get_by_label("ana", exact=True).check()
    press("Share out")
    expect(page.get_by_text("The whole queue goes to ana")).to_be_visible()
    assert_accessible(page)
