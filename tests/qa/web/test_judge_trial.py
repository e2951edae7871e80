import re

import pytest

from qa.agents.judges import spent_today
from qa.agents.models import JudgeTrial
from qa.calls.models import Scorecard
from tests.support.calls import booking, store
from tests.support.messages_server import fails, says, verdict

TRY = "/settings/agents/default/try/"
OPENAI = {"judge_kind": "openai", "judge_model": "gpt-5-mini"}


@pytest.fixture
def tried(client, admin, agent, chat_server):
    agent.judge_kind = "local"
    agent.save()
    client.force_login(admin)

    def tried(**form):
        html = client.post(TRY, OPENAI | form).text
        panel = re.search(r'hx-get="([^"]+)"', html)
        return client.get(panel[1]).text if panel else html

    return tried


def test_a_trial_shows_findings_and_cost_and_changes_nothing(agent, chat_server, tried):
    for number in range(6):
        store(booking(f"c-{number}"))
    store(booking("blind"), audit=True)
    cards, said = Scorecard.objects.count(), booking().turns[0].text
    loop = {"criterion": "loop", "turns": [1], "quote": said, "reason": "Again.", "tool_calls": []}
    chat_server.script(says(verdict(events=[loop])), says("{}"), says("{}"))
    chat_server.respond = lambda request: says(verdict())
    html = tried()
    assert re.findall(r">(c-\d|blind)</a>", html) == ["c-5", "c-4", "c-3", "c-2", "c-1"]
    assert "Turn 1, agent" in html
    assert "no usable verdict on 1 of 5 calls" in html
    # Six requests at 1,000 tokens in and 200 out, over five calls.
    assert "$0.78" in html
    assert spent_today(agent) == pytest.approx(6 * 0.00065)
    agent.refresh_from_db()
    assert (agent.judge_kind, agent.judge_versions.count()) == ("local", 1)
    assert Scorecard.objects.count() == cards
    assert said not in str(JudgeTrial.objects.values().get())


def test_a_trial_says_what_stands_in_its_way(agent, chat_server, tried):
    assert "no call to try it on" in tried()
    store(booking("c-1"))
    store(booking("c-2"))
    assert "Choose a model" in tried(judge_kind="local")
    assert "needs ANTHROPIC_API_KEY" in tried(judge_kind="claude")
    assert "valid choice" in tried(judge_kind="oracle")
    chat_server.script(fails(503))
    assert "other calls were not tried" in tried()
    agent.daily_spend_limit_usd = "0.01"
    agent.save()
    chat_server.script(says(verdict()))
    html = tried(judge_model="our-llama")
    assert "price of our-llama is unknown" in html
    assert "spending limit is reached" in html
    assert len(chat_server.requests) == 2
