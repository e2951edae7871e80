from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.calls import booking, store
from tests.support.chat_server import ChatServer
from tests.support.messages_server import says, verdict


def test_an_admin_connects_a_model_tries_it_and_makes_it_the_judge(page, admin, agent):
    for name in ("c-1", "c-2", "c-3"):
        store(booking(name))
    said = booking().turns[0].text
    loop = {"criterion": "loop", "turns": [1], "quote": said, "reason": "Again.", "tool_calls": []}
    log_in(page, admin)
    with ChatServer() as server:
        server.script(says(verdict(events=[loop])), says("{", stop_reason="max_tokens"))
        server.respond = lambda request: says(verdict())
        page.goto("/connections/")
        page.get_by_role("link", name="Set up OpenAI or compatible").click()
        page.get_by_label("Address").fill(server.address)
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="Choose a model and try it").click()
        page.get_by_label("Model", exact=True).fill("our-llama")
        page.get_by_label("Mask callers' details").uncheck()
        page.get_by_role("button", name="Try on five calls").click()
        expect(page.locator("#trial")).to_contain_text("Cost of 1,000 calls", timeout=15_000)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("This is a new judge version")).to_be_visible()
    agent.refresh_from_db()
    assert (agent.judge_kind, agent.judge_model) == ("openai", "our-llama")
