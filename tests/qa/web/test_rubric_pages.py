import re

import pytest

from qa.agents.services import save_rubric
from qa.calls.rescoring_plan import plan_rescore
from scoring.example import RUBRIC_FILE
from scoring.rubric_text import RubricText
from tests.support.calls import booking, false_booking, store
from tests.support.messages_server import says, verdict
from tests.support.pages import Page

TEXT = RubricText.load(str(RUBRIC_FILE)).whole
NEW_PRICE = TEXT.replace("amount: 89", "amount: 99")
NEW_CAP = TEXT.replace("cap: 40", "cap: 20")
NEW_WORDING = TEXT.replace("title: Loop", "title: Going round")


@pytest.fixture
def edit(client, admin, agent):
    client.force_login(admin)

    def post(text, **fields):
        data = {"text": text.replace("\n", "\r\n"), "based_on": 1} | fields
        return client.post("/rubric/edit/", data, follow=True).text

    return post


def test_everyone_reads_the_rubric_and_only_admins_change_it(client, reviewer):
    client.force_login(reviewer)
    html = client.get("/rubric/").text
    assert "Diagnostic visit: 89" in html
    assert "/rubric/edit/" not in html
    assert client.get("/rubric/history/1.yaml").text == TEXT
    for url in ("edit", "tools", "rescore"):
        assert client.post(f"/rubric/{url}/").status_code == 403


def test_a_mistake_is_named_by_line_and_the_text_is_kept(edit, agent):
    html = edit(TEXT.replace("amount: 89", "amount: lots"), save="")
    line = TEXT[: TEXT.index("amount: 89")].count("\n") + 1
    assert f"Line {line}</a> <code>facts.prices[1].amount</code>" in html
    assert "amount: lots" in html
    assert agent.current_rubric().number == 1


def test_an_edit_is_shown_as_a_diff_then_saved_and_can_be_restored(client, edit, agent):
    html = edit(NEW_PRICE)
    (added,) = re.findall(r"<ins>(.*?)</ins>", html)
    assert "amount: 99" in added
    assert "judge version stays the same" in html
    assert agent.current_rubric().number == 1

    edit(NEW_PRICE, save="", note="Autumn prices")
    assert agent.current_rubric().text == NEW_PRICE
    assert "Autumn prices" in client.get("/rubric/history/").text
    assert re.search("<ins>.*amount: 99", client.get("/rubric/history/2/").text)
    assert re.search("<ins>.*amount: 89", client.get("/rubric/edit/?restore=1").text)


def test_new_wording_warns_of_a_new_judge_version(edit):
    assert "makes a new judge version" in edit(NEW_WORDING)


def test_an_edit_never_silently_overwrites_a_later_version(edit, agent):
    save_rubric(agent=agent, text=NEW_CAP, user=None)
    assert "was saved while you were editing" in edit(NEW_PRICE, save="")
    assert agent.current_rubric().text == NEW_CAP


def test_the_editor_starts_from_a_shipped_rubric_only(client, edit):
    assert "extends: airline" in client.get("/rubric/edit/?shipped=airline").text
    assert client.get("/rubric/edit/?shipped=../rubric").status_code == 404


def test_rescoring_is_counted_first_and_keeps_the_old_scorecard(client, edit):
    call = store(false_booking())
    assert not client.get("/rubric/rescore/status/").text.strip()
    edit(NEW_CAP, save="")
    assert "1 call can be scored again" in client.get("/rubric/rescore/status/").text
    client.post("/rubric/rescore/")
    assert [card.score for card in call.scorecards.order_by("pk")] == [call.score, 20]


def test_a_paid_rescore_is_priced_and_shows_its_progress(client, edit, agent, messages_server):
    agent.judge_kind = "local"
    agent.save()
    store(booking())
    agent.judge_kind, agent.daily_spend_limit_usd = "claude", 0
    agent.save()
    assert re.search(
        r"About 1 request .*roughly \$0\.0[1-9]", client.get("/rubric/rescore/status/").text
    )
    client.post("/rubric/rescore/")
    html = client.get("/rubric/rescore/status/").text
    assert "0 of 1" in html
    assert "Paused" in html
    assert not messages_server.requests


def test_stored_verdicts_make_a_new_cap_free_but_not_a_new_price(agent, messages_server):
    agent.judge_kind = "claude"
    agent.save()
    messages_server.respond = lambda request: says(verdict())
    assert store(booking()).status == "scored"
    save_rubric(agent=agent, text=NEW_CAP, user=None)
    assert (plan_rescore(agent).calls, plan_rescore(agent).cost_usd) == (1, 0)
    save_rubric(agent=agent, text=NEW_PRICE, user=None)
    assert plan_rescore(agent).requests == 1


def test_a_restored_version_gets_back_what_it_extended(client, edit, agent, tmp_path):
    (tmp_path / "group.yaml").write_text("extends: general\nweights: {task: 7}")
    save_rubric(agent=agent, text=RubricText.read("extends: group.yaml", tmp_path), user=None)
    save_rubric(agent=agent, text=RubricText.extending(), user=None)
    assert "is not one of: general" in edit(f"extends: {tmp_path}/group.yaml", based_on=3)

    Page(client, "/rubric/edit/?restore=2").send("save")
    assert (agent.current_rubric().number, agent.current_rubric().rubric.weights["task"]) == (4, 7)


def test_a_changed_template_is_offered_and_never_taken_unasked(client, edit, agent):
    today = RubricText.extending()
    older = RubricText(today.text, today.base.replace("task: 35", "task: 34"))
    save_rubric(agent=agent, text=older, user=None)
    edit(today.text + "name: ours", based_on=2, save="")
    assert agent.current_rubric().rubric.weights["task"] == 34

    Page(client, "/rubric/").follow("See what would change").send("save")
    assert agent.current_rubric().rubric.weights["task"] == 35
    assert "template has changed" not in client.get("/rubric/").text
