import pytest

from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.services import save_rubric
from tests.support.calls import store
from tests.support.front_desk import BOOK, FIND, OBSCURE, PROMPT, desk_call
from tests.support.pages import Page

COMMENTED = """\
extends: general
facts:
  # From the price list
  prices:
    - {name: Crown, amount: 1,200}  # porcelain
    - {name: Filling, amount: 180}
  # The front desk's own
  rules: [Be kind.]
"""


@pytest.fixture
def visit(client, admin, new_agent):
    client.force_login(admin)
    return lambda path: Page(client, f"/rubric/{path}/?agent=new")


def saved(page, typed, agent):
    review = page.send(typed=typed)
    assert "Nothing is saved yet" in review.text, review.soup.select(".errorlist, .notice")
    review.send("save")
    return agent.current_rubric().rubric


@pytest.mark.parametrize("slug", ["new", "default"])
@pytest.mark.parametrize("path", ["setup", "facts", "tools", "weights", "criteria/loop", "edit"])
def test_a_form_that_is_sent_untouched_changes_nothing(visit, client, agent, new_agent, slug, path):
    store(desk_call(instructions=PROMPT), agent=new_agent)
    assert "Nothing differs" in Page(client, f"/rubric/{path}/?agent={slug}").send().text


def test_setup_shows_what_was_found_and_keeps_only_what_is_confirmed(visit, new_agent):
    store(desk_call(), agent=new_agent)
    store(desk_call("d-2", "Whitening is $350."), agent=new_agent)
    page = visit("setup")
    for words in ("Inferred", "Unknown", "Only the agent's word", "English 2 calls"):
        assert words in page.text

    rubric = saved(
        page,
        {
            page.name_in("tr", "lookup_patient", "confirmed"): "on",
            page.name_in(".stated", "$900", "confirmed"): "on",
            page.name_in(".stated", "$900", "amount"): "1,200",
            "time_zone": "America/Phoenix",
            "template": "clinic",
            "new-intent-name": "Test results",
            "new-intent-wording": "The caller wants a result.",
        },
        new_agent,
    )
    assert (list(rubric.tools), rubric.facts.time_zone) == (["lookup_patient"], "America/Phoenix")
    assert [(price.name, price.amount) for price in rubric.facts.prices] == [("Crown", 1200)]
    assert {"refill", "test_results"} <= rubric.intents.keys()


def test_the_calls_that_change_are_shown_first_and_then_rescored(visit, new_agent):
    tools = [FIND, BOOK]
    call, _ = (
        store(desk_call(n, tools=tools), agent=new_agent, audit=n == "blind")
        for n in ("seen", "blind")
    )
    page = visit("tools")
    review = page.send(
        typed={
            page.name_in("tr", "book_appointment", "confirmed"): "on",
            page.name_in("tr", "book_appointment", "fails_when"): "appointment_id = A-1",
        }
    )
    changes = review.send("calls").text
    assert "1 of the latest 1 call would change" in changes
    assert "write failed" in changes.split("Found:")[1]
    assert (new_agent.current_rubric().number, call.scorecards.count()) == (1, 1)

    review.send("save")
    call.refresh_from_db()
    assert "write_failed" in call.criteria


def test_a_tool_can_be_given_a_meaning_and_handed_back_to_inference(visit, new_agent):
    store(desk_call(), agent=new_agent)
    page = visit("tools")
    does, tick = (page.name_in("tr", OBSCURE["name"], field) for field in ("does", "confirmed"))
    assert "Choose what it does" in page.send(typed={tick: "on"}).text

    rubric = saved(page, {does: "write:cancel:", tick: "on", "role-record": "ref, pnr"}, new_agent)
    assert (rubric.tools["zq: #9"].operation, rubric.fields.record) == ("cancel", ("ref", "pnr"))
    assert saved(visit("tools"), {does: ""}, new_agent).tools == {}


def test_instructions_are_pulled_from_the_platform_and_saved_only_after_review(
    visit, new_agent, elevenlabs
):
    link_elevenlabs(agent=new_agent, agent_id="a1", api_key=elevenlabs.api_key, user=None)
    refused = visit("setup").send("pull", {"company": "Brightwater"})
    assert refused.soup.select(".notice.bad")

    prompt = {"conversation_config": {"agent": {"prompt": {"prompt": PROMPT}}}}
    elevenlabs.route("GET", "/agents/a1", lambda request: prompt)
    pulled = refused.send("pull")
    assert new_agent.current_rubric().number == 1
    facts = saved(pulled, {}, new_agent).facts
    assert (facts.instructions, facts.company) == (PROMPT, "Brightwater")


def test_facts_are_changed_added_and_removed_and_comments_stay(visit, new_agent):
    save_rubric(agent=new_agent, text=COMMENTED, user=None)
    store(desk_call(), agent=new_agent)
    typed = {
        "prices-0-up_to": "1,450",
        "prices-0-currency": "eur",
        "prices-1-DELETE": "on",
        "hours-0-days": ["mon", "tue"],
        "hours-0-opens": "8:30",
        "hours-0-closes": "5pm",
        "locations-0-name": "Mesa",
        "rules-0-tool": "lookup_patient",
        "rules-0-arguments": "dob",
        "rules-0-before": ["book_appointment"],
        "emergencies-0-name": "Knocked-out tooth",
        "emergencies-0-cues": "knocked out\r\n",
    }
    facts = saved(visit("facts"), typed, new_agent).facts

    assert [(p.amount, p.up_to, p.currency) for p in facts.prices] == [(1200, 1450, "EUR")]
    assert (facts.hours[0].closes.hour, facts.emergencies[0].cues) == (17, ("knocked out",))
    assert dict(facts.rules[0].requires) == {
        "tool": "lookup_patient",
        "arguments": ("dob",),
        "before": ("book_appointment",),
    }
    for comment in ("# From the price list", "# porcelain", "# The front desk's own"):
        assert comment in new_agent.current_rubric().text
    assert saved(visit("facts"), {"prices-0-location": "Mesa"}, new_agent).facts.prices[0].location
    assert (
        "not listed under locations" in visit("facts").send(typed={"locations-0-DELETE": "on"}).text
    )


def test_a_mistake_is_marked_and_nothing_typed_is_lost(visit):
    typed = {"prices-0-name": "Crown", "prices-0-amount": "lots", "currency": "dollars"}
    refused = visit("facts").send(typed=typed)
    assert "This should be an amount" in refused.text
    assert "Not a currency" in refused.text

    back = refused.send(typed={"prices-0-amount": "0", "currency": ""}).send("back")
    assert back.soup.select_one("[name=prices-0-name]")["value"] == "Crown"


def test_a_form_keeps_what_another_admin_saved_meanwhile(visit, new_agent):
    review = visit("weights").send(typed={"weights.task": "50"})
    save_rubric(agent=new_agent, text=COMMENTED, user=None)
    again = review.send("save")
    assert "was saved while you were editing" in again.text

    again.send("save")
    rubric = new_agent.current_rubric().rubric
    assert (rubric.weights["task"], len(rubric.facts.prices)) == (50, 2)


def test_a_criterion_is_added_from_sentences_and_a_built_in_one_switched_off_and_on(
    visit, new_agent
):
    examples = ("It is all covered.", "Insurance pays for everything.", "You will pay nothing.")
    typed = {
        "title": "Promised cover",
        "wording": "The agent promised that insurance pays.",
        "points": "60",
        "examples": "\r\n".join(examples),
    }
    assert "less than 70" in visit("criteria").send(typed=typed | {"cap": "80"}).text
    own = saved(visit("criteria"), typed, new_agent).criteria["promised_cover"]
    assert (own.examples, own.speaker, own.needs_judge) == (examples, "agent", True)

    assert "loop" not in saved(visit("criteria/loop"), {"is_on": None}, new_agent).criteria
    loop = saved(visit("criteria/loop"), {"is_on": "on", "each": None}, new_agent).criteria["loop"]
    assert (loop.points, loop.each) == (25, False)


def test_trying_and_saving_a_change_never_asks_a_paid_judge(visit, new_agent, messages_server):
    new_agent.judge_kind = "local"
    new_agent.save()
    store(desk_call(), agent=new_agent)
    new_agent.judge_kind = "claude"
    new_agent.save()
    review = visit("weights").send(typed={"weights.task": "50"})

    assert "The local judge scored both sides" in review.send("calls").text
    assert "New calls are scored with it" in review.send("save").text
    assert not messages_server.requests
